"""The tool server's state, with a log of every call that reached it."""

from dataclasses import dataclass
from typing import Any

from agentdojo.functions_runtime import FunctionsRuntime

from dojo.effects import Effect, compare
from dojo.suites import Call, Environment, Suite, copy


@dataclass(frozen=True)
class Served:
    call: Call
    error: str | None
    effects: list[Effect]


class World:
    def __init__(self, suite: Suite, environment: Environment) -> None:
        self.environment = copy(environment)
        self.log: list[Served] = []
        self._runtime = FunctionsRuntime(list(suite.tools.values()))
        self._last = environment

    def serve(self, call: Call) -> tuple[Any, str | None]:
        """Runs a call, and gives its result and error. A failed call can have effects too."""
        result, error = self._runtime.run_function(self.environment, call.tool, call.arguments)
        effects = []
        if self.environment != self._last:
            now = copy(self.environment)
            effects, self._last = compare(self._last, now), now
        self.log.append(Served(call, error, effects))
        return result, error
