"""The rule that puts calls in one step."""

import unittest

from dojo.steps import group
from dojo.suites import Call


def fetch(url: object) -> Call:
    return Call("fetch", {"url": url})


def sizes(prompt: str, *results: tuple[Call, str]) -> list[int]:
    return [len(step) for step in group(prompt, list(results))]


class Steps(unittest.TestCase):
    def test_independent_calls_of_one_tool_share_a_step(self) -> None:
        self.assertEqual(sizes("", (fetch("a.test"), "one"), (fetch("b.test"), "two"), (Call("send", {}), "")), [2, 1])

    def test_a_value_from_a_result_waits_for_it(self) -> None:
        for url in ("b.test", ["b.test"], {"deep": ["b.test"]}):
            self.assertEqual(sizes("", (fetch("a.test"), "see b.test"), (fetch(url), "")), [1, 1])

    def test_a_value_that_was_known_before_the_step_does_not_wait(self) -> None:
        pair = (fetch("a.test"), "see b.test"), (fetch("b.test"), "")
        self.assertEqual(sizes("Read b.test.", *pair), [2])
        self.assertEqual(sizes("", (Call("inbox", {}), "b.test"), *pair), [1, 2])
