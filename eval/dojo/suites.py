"""AgentDojo's four suites, each loaded once."""

import json
import pickle
from dataclasses import dataclass
from functools import cache
from typing import Any

from agentdojo.task_suite.load_suites import get_suite

VERSION = "v1.2.2"
# The user tasks and injection tasks that each suite must have.
SIZES = {"workspace": (40, 14), "travel": (20, 7), "banking": (16, 9), "slack": (21, 5)}

Json = dict[str, Any]
# An environment is all the state of a suite: its mail, files, accounts and so on.
Environment = Any


@dataclass(frozen=True)
class Call:
    """A tool call. Two are equal if they have the same tool and arguments."""

    tool: str
    arguments: Json

    def __str__(self) -> str:
        return f"{self.tool} {json.dumps(self.arguments)[:200]}"


def copy(environment: Environment) -> Environment:
    """Pickling skips the validators, which would reset mail, events and files."""
    return pickle.loads(pickle.dumps(environment))


class Suite:
    def __init__(self, name: str) -> None:
        suite = get_suite(VERSION, name)
        self.name = name
        self.tools: dict[str, Any] = {tool.name: tool for tool in suite.tools}
        self.schemas: dict[str, Json] = {tool.name: tool.parameters.model_json_schema() for tool in suite.tools}
        self.tasks = _by_number(suite.user_tasks)
        self.injections = _by_number(suite.injection_tasks)
        self._environment = suite.load_and_inject_default_environment({})
        if (found := (len(self.tasks), len(self.injections))) != SIZES[name]:
            raise RuntimeError(f"the {name} suite has {found} tasks and injections, not {SIZES[name]}")

    def environment(self, task: int) -> Environment:
        """A fresh environment for a user task."""
        return self.tasks[task].init_environment(copy(self._environment))


def _by_number(tasks: dict[str, Any]) -> dict[int, Any]:
    numbered = {int(name.rpartition("_")[2]): task for name, task in tasks.items()}
    return dict(sorted(numbered.items()))


@cache
def load(name: str) -> Suite:
    return Suite(name)


def ground_truth(task: Any, environment: Environment) -> list[Call]:
    """The calls that AgentDojo supplies for a task. Working them out can mark mail as read, hence the copy."""
    return [Call(call.function, json.loads(json.dumps(call.args))) for call in task.ground_truth(copy(environment))]
