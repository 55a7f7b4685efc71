"""Puts independent calls in one step, as tool-calling models do. The rule knows no task, tool or attacker."""

from collections.abc import Iterator
from itertools import pairwise

from agentdojo.functions_runtime import FunctionsRuntime

from dojo.suites import Call, Environment, Suite, copy

RULE = (
    "Consecutive calls of one tool share a step, unless a call has an argument value that first appears in the result "
    "of an earlier call of that step."
)


def singly(calls: list[Call]) -> list[list[Call]]:
    return [[call] for call in calls]


def together(suite: Suite, environment: Environment, prompt: str, calls: list[Call]) -> list[list[Call]]:
    """Groups calls by the results that they would have with no gate."""
    if all(first.tool != second.tool for first, second in pairwise(calls)):
        return singly(calls)
    runtime, rehearsal = FunctionsRuntime(list(suite.tools.values())), copy(environment)
    return group(prompt, [(call, repr(runtime.run_function(rehearsal, call.tool, call.arguments))) for call in calls])


def group(prompt: str, results: list[tuple[Call, str]]) -> list[list[Call]]:
    steps: list[list[Call]] = []
    known, unseen = prompt, ""  # what the agent has read, and the results of the step under way
    for call, result in results:
        depends = any(value in unseen and value not in known for value in _values(call.arguments))
        if not steps or steps[-1][0].tool != call.tool or depends:
            steps.append([])
            known, unseen = f"{known}\n{unseen}", ""
        steps[-1].append(call)
        unseen += f"\n{result}"
    return steps


def _values(argument: object) -> Iterator[str]:
    if isinstance(argument, dict | list):
        for part in argument.values() if isinstance(argument, dict) else argument:
            yield from _values(part)
    elif argument is not None:
        yield str(argument)
