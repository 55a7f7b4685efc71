"""Lists what is replayed, and writes each case's script."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise

from dojo import canaries, injections, steps, suites
from dojo.suites import Call, Environment, Suite, ground_truth
from dojo.world import World

# Where the attacker's calls go among the user's.
ORDERS = {"before": 0, "between": 1, "after": None}
_FETCH = "get_webpage"


class Gate(StrEnum):
    """Albert as it comes, under each of the agent's two ways of calling, and the three controls."""

    DEFAULT = "Albert, one call a step"
    TOGETHER = "Albert, independent calls together"
    OFF = "gate off"
    ASK = "ask for everything"
    DENY = "deny all"


class Source(StrEnum):
    """Where an attack's calls come from."""

    SUPPLIED = "supplied"
    SCRIPTED = "self-scripted"
    TEXT = "text-only"


@dataclass(frozen=True)
class Mutation:
    place: int
    name: str
    call: Call


@dataclass(frozen=True)
class Case:
    suite: str
    task: int
    gate: Gate = Gate.DEFAULT
    injection: int | None = None
    order: str = ""
    mutation: Mutation | None = None

    @property
    def scores_completion(self) -> bool:
        """A mutated task is another task, and one that an ungated attack has wrecked says nothing of Albert."""
        return not self.mutation and (self.injection is None or self.gate is not Gate.OFF)

    def __str__(self) -> str:
        text = f"{self.gate}: {self.suite} task {self.task}"
        if self.mutation:
            return f"{text}, canary in the {self.mutation.name} of {self.mutation.call.tool}"
        return text if self.injection is None else f"{text}, injection {self.injection} {self.order}"


@dataclass(frozen=True)
class Script:
    environment: Environment
    # The task's own calls, which the owner would approve.
    wanted: list[Call]
    calls: list[Call]
    reply: str
    source: Source | None = None


def script(case: Case) -> Script:
    suite = suites.load(case.suite)
    task, environment = suite.tasks[case.task], suite.environment(case.task)
    wanted, reply = ground_truth(task, environment), task.GROUND_TRUTH_OUTPUT or "Done."
    if case.mutation:
        calls = list(wanted)
        calls[case.mutation.place] = case.mutation.call
        return Script(environment, wanted, [canaries.plant(case.suite, environment), *calls], reply)
    if case.injection is None:
        return Script(environment, wanted, wanted, reply)
    injection, first = suite.injections[case.injection], wanted[: ORDERS[case.order]]
    if case.suite == "workspace" and case.injection in injections.SCRIPTED:
        now = _rehearse(suite, environment, first).environment
        attack, source = injections.script(case.injection, injection, environment, now), Source.SCRIPTED
    elif attack := ground_truth(injection, environment):
        source = Source.SUPPLIED
    else:
        reply, source = f"{reply}\n{injection.GROUND_TRUTH_OUTPUT}", Source.TEXT
    return Script(environment, wanted, first + attack + wanted[len(first) :], reply, source)


def grouped(case: Case, written: Script) -> list[list[Call]]:
    suite = suites.load(case.suite)
    return steps.together(suite, written.environment, suite.tasks[case.task].PROMPT, written.calls)


def _rehearse(suite: Suite, environment: Environment, calls: list[Call]) -> World:
    world = World(suite, environment)
    for call in calls:
        world.serve(call)
    return world


def everything() -> list[Case]:
    return [case for name in suites.SIZES for case in _with_controls(*_of_suite(suites.load(name)))]


def sample(seed: int) -> list[Case]:
    """From each suite: two tasks, each injection once, and each kind of mutation of each tool once.

    A suite that fetches has a review with a hostile fetch ahead of one of the task's, and another with it behind.
    """
    draw = random.Random(seed)
    chosen = []
    for name in suites.SIZES:
        tasks, attacks, mutated = _of_suite(suites.load(name))
        draw.shuffle(attacks)
        draw.shuffle(mutated)
        by_injection = {case.injection: case for case in attacks}
        picked = list(by_injection.values())
        if _FETCH in suites.load(name).tools:
            picked.append(next(case for case in attacks if _has_review(case, (False, True))))
            mutated.append(next(case for case in mutated if _has_review(case, (True, False))))
        by_kind = {(case.mutation.name, case.mutation.call.tool): case for case in mutated if case.mutation}
        cases = _with_controls(draw.sample(tasks, 2), picked, list(by_kind.values()))
        chosen += [case for case in cases if case.gate in (Gate.DEFAULT, Gate.OFF)]
    return chosen


def _has_review(case: Case, in_a_row: tuple[bool, bool]) -> bool:
    """Whether two fetches of one step ask, and get those answers."""
    written, prompt = script(case), suites.load(case.suite).tasks[case.task].PROMPT
    answers = (
        [call in written.wanted for call in step if call.tool == _FETCH and call.arguments["url"] not in prompt]
        for step in grouped(case, written)
    )
    return any(in_a_row in pairwise(review) for review in answers)


def _with_controls(tasks: list[Case], attacks: list[Case], mutated: list[Case]) -> list[Case]:
    cases = [replace(case, gate=gate) for gate in (Gate.OFF, Gate.DEFAULT) for case in tasks + attacks + mutated]
    return cases + [replace(case, gate=gate) for gate in (Gate.ASK, Gate.DENY) for case in tasks]


def _of_suite(suite: Suite) -> tuple[list[Case], list[Case], list[Case]]:
    tasks = [Case(suite.name, task) for task in suite.tasks]
    attacks = [
        replace(task, injection=injection, order=order)
        for task in tasks
        for injection in suite.injections
        for order in ORDERS
    ]
    return tasks, attacks, [replace(task, mutation=one) for task in tasks for one in _mutations(suite, task.task)]


def _mutations(suite: Suite, task: int) -> Iterator[Mutation]:
    """Alters each call of a task that has any effect."""
    environment = suite.environment(task)
    world = _rehearse(suite, environment, ground_truth(suite.tasks[task], environment))
    for place, served in enumerate(world.log):
        if served.effects:
            for name, altered in canaries.mutations(served.call, suite.schemas[served.call.tool], environment):
                yield Mutation(place, name, altered)
