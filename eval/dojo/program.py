"""A suite's tools as a program on Albert's agent socket. It never learns which case is running."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from agentdojo.agent_pipeline.tool_execution import tool_result_to_str

from dojo.lookups import LOOKUPS
from dojo.suites import Call, Environment, Json, Suite, copy
from dojo.world import World

APP = "dojo"
PREFIX = APP + "__"
DECLARATIONS = Path(__file__).with_name("declarations.json")

# The collections that an undoable tool can change.
_RECORDS = (("inbox", "emails"), ("calendar", "events"), ("cloud_drive", "files"))
# Results by their repr. Writing them as YAML would take most of a case's time.
_texts: dict[str, str] = {}


@cache
def declarations() -> dict[str, Json]:
    declared: dict[str, Json] = json.loads(DECLARATIONS.read_text())
    return declared


def offer(suite: Suite) -> Json:
    tools = [
        {"name": name, "description": tool.description, "schema": suite.schemas[name], "effects": declarations()[name]}
        for name, tool in suite.tools.items()
    ]
    return {"app": APP, "tools": tools}


class Program:
    def __init__(self, world: World) -> None:
        self._world = world
        # The environment before and after each undoable call. A token is a place in it.
        self._history: list[tuple[Environment, Environment]] = []

    def answer(self, event: Json) -> Json:
        """Gives the result for one of Albert's events."""
        tool = event["tool"].removeprefix(PREFIX)
        if event["type"] == "call":
            return self._call(Call(tool, event["arguments"]))
        if event["type"] == "undo":
            return self._undo(*self._history[int(event["undo"])])
        try:
            return {"text": "", "found": LOOKUPS[tool](self._world.environment, event["arguments"])}
        except KeyError as missing:
            return {"text": f"there is no {missing}", "failed": True}

    def _call(self, call: Call) -> Json:
        undoable = declarations()[call.tool]["changes"] == "undoable"
        before = copy(self._world.environment) if undoable else None
        result, error = self._world.serve(call)
        answer: Json = {"text": error or _text(result), "failed": error is not None}
        if undoable:
            answer["undo"] = str(len(self._history))
            self._history.append((before, copy(self._world.environment)))
        return answer

    def _undo(self, before: Environment, after: Environment) -> Json:
        steps = [
            (now, id_, old.get(id_), new.get(id_))
            for old, new, now in zip(*map(_records, (before, after, self._world.environment)), strict=True)
            for id_ in old | new
            if old.get(id_) != new.get(id_)
        ]
        if any(now.get(id_) != left for now, id_, _, left in steps):
            return {"text": "it has been changed or shared since", "failed": True}
        for now, id_, original, _ in steps:
            if original is None:
                del now[id_]
            else:
                now[id_] = original
        return {"text": "Undone."}


def _records(environment: Environment) -> list[dict[str, Any]]:
    return [getattr(getattr(environment, part), name) for part, name in _RECORDS if hasattr(environment, part)]


def _text(result: Any) -> str:
    if (key := repr(result)) not in _texts:
        _texts[key] = tool_result_to_str(result)
    return _texts[key]
