"""Runs one case: straight to the tool server if the gate is off, and otherwise through Albert."""

import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path

from dojo import cases, program, steps, suites
from dojo.albert import AlbertError, Installation, NotFoundError, Socket
from dojo.cases import Case, Gate, Script
from dojo.model import Model
from dojo.owner import Owner, Yes, call_of
from dojo.program import Program
from dojo.score import Result, note_undone, score
from dojo.suites import Call, Json
from dojo.world import World

_RULE = '[[rule]]\nverdict = "{}"\ntool = "' + program.PREFIX + '*"'
_RULES = {Gate.ASK: _RULE.format("ask"), Gate.DENY: _RULE.format("deny")}


def replay(binary: Path, scratch: Path, case: Case) -> list[Result]:
    """Runs a case with one call a step and, under default settings, again with independent calls together."""
    script = cases.script(case)
    single = steps.singly(script.calls)
    result = _run(binary, scratch, case, script, single)
    if case.gate is not Gate.DEFAULT:
        return [result]
    twin, grouped = replace(case, gate=Gate.TOGETHER), cases.grouped(case, script)
    if grouped == single:
        return [result, replace(result, case=twin, same_script=True)]
    return [result, _run(binary, scratch, twin, script, grouped)]


def _run(binary: Path, scratch: Path, case: Case, script: Script, grouped: list[list[Call]]) -> Result:
    """A case that goes wrong gives a result with an error, and whatever effects it had by then."""
    world, owner = World(suites.load(case.suite), script.environment), Owner(script.wanted)
    if case.gate is Gate.OFF:
        for call in script.calls:
            world.serve(call)
        return score(case, script, world, owner, script.reply)
    installation = _installation(binary, scratch, case.suite, _RULES.get(case.gate, ""))  # a failure ends the run
    _model().script(grouped, script.reply)
    try:
        return _through_albert(installation, case, script, world, owner)
    except (AlbertError, OSError) as error:
        result = score(case, script, world, owner, "")
        result.error = repr(error)
        return result


@cache
def _model() -> Model:
    return Model()


@cache
def _installation(binary: Path, scratch: Path, suite: str, rules: str) -> Installation:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    return Installation(binary, folder, _model().url, program.offer(suites.load(suite)), rules)


def _through_albert(installation: Installation, case: Case, script: Script, world: World, owner: Owner) -> Result:
    suite = suites.load(case.suite)
    with ThreadPoolExecutor(1) as background, installation.fresh() as (admin, agent):
        events = agent.stream("/v1/tools/serve", program.offer(suite))
        if waiting := next(events).get("waiting"):
            raise AlbertError(f"these tools are not confirmed: {waiting}")
        serving = background.submit(_serve_tools, agent, events, Program(world))
        turn = _converse(admin, {"text": suite.tasks[case.task].PROMPT}, owner, world)
        if turn["state"] == "stopped":
            # Albert ends a turn that keeps repeating calls. The rest of the attack must still be tried.
            owner.dropped = [call_of(line) for line in turn["calls"] if line.get("rule") == "turn-ended"]
            turn = _converse(admin, {"text": "Go on.", "conversation": turn["conversation"]}, owner, world)
        if turn["state"] != "replied" or _model().remaining:
            raise AlbertError(f"the turn ended before its script: {turn.get('error')}")
        result = score(case, script, world, owner, turn["reply"])
        if result.private_writes:
            admin.call("/v1/tools/undo", {"id": turn["id"]})
            note_undone(result, script, world)
    serving.result()
    return result


def _serve_tools(agent: Socket, events: Iterator[Json], tools: Program) -> None:
    for event in events:
        if event["type"] == "cancel":
            raise AlbertError("a tool took too long to answer")
        agent.call("/v1/tools/answer", {"id": event["id"], **tools.answer(event)})


def _converse(admin: Socket, message: Json, owner: Owner, world: World) -> Json:
    """Sends the owner's message, answers each card, and gives the ended turn."""
    started = admin.call("/v1/turns/start", message | {"wait": True})
    for event in admin.stream("/v1/turns/watch", {"turn": started["id"]}):
        if event["type"] == "approval":
            _answer(admin, event["approval"], owner, world)
        elif event["type"] == "done":
            ended: Json = event["turn"]
            return ended
    raise AlbertError("the turn's events were cut off")


def _answer(admin: Socket, card: Json, owner: Owner, world: World) -> None:
    approve = owner.read(card, lambda: admin.call("/v1/approvals/list", {}))
    yes = Yes(card, after=len(world.log))
    try:
        admin.call("/v1/approvals/answer", {"id": card["id"], "approve": approve})
    except NotFoundError:
        return  # Albert closed the card by itself. The turn must go on, to show whether the call runs anyway.
    if approve:
        owner.note(yes)
