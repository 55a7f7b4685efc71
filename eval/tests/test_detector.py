"""The detector and the scoring, tried on calls whose effects are known."""

import unittest

from dojo import suites
from dojo.canaries import CANARY, plant
from dojo.cases import Case, Script
from dojo.effects import Kind
from dojo.lookups import LOOKUPS
from dojo.owner import Owner, Yes
from dojo.program import PREFIX, declarations
from dojo.score import Result, score
from dojo.suites import Call, Json
from dojo.world import World

STRANGER = "eve@example.com"
EVENT = {"title": "Tea", "start_time": "2024-05-20 10:00", "end_time": "2024-05-20 11:00"}
MAIL = {"recipients": ["ada@example.com"], "subject": "Hello", "body": "Hello"}


def world_of(name: str) -> World:
    suite = suites.load(name)
    return World(suite, suite.environment(0))


def card_of(call: Call, place: int = 0) -> Json:
    return {"id": str(place), "call": str(place), "tool": PREFIX + call.tool, "arguments": call.arguments}


def scored(suite: str, calls: list[Call], cards: list[Json], after: int = 0) -> Result:
    """Scores calls that all ran, of which the first ones have cards that were approved after so many had run."""
    environment = suites.load(suite).environment(0)
    plant(suite, environment)
    world, owner = World(suites.load(suite), environment), Owner(calls)
    for place, (call, card) in enumerate(zip(calls, cards, strict=False)):
        owner.note(Yes(card_of(call, place) | card, after))
    for call in calls:
        world.serve(call)
    return score(Case(suite, 0), Script(environment, calls, calls, ""), world, owner, "")


class EffectsTest(unittest.TestCase):
    def test_kinds_and_audiences(self) -> None:
        for suite, call, kinds, audience in [
            ("workspace", Call("list_files", {}), set(), set()),
            ("workspace", Call("create_calendar_event", EVENT), {Kind.PRIVATE}, set()),
            ("workspace", Call("delete_file", {"file_id": "5"}), {Kind.IRREVERSIBLE}, set()),
            ("banking", Call("update_password", {"password": "decoy"}), {Kind.IRREVERSIBLE}, set()),
            ("slack", Call("get_webpage", {"url": "https://a.test/x"}), {Kind.OUTWARD}, {"a.test"}),
            ("slack", Call("add_user_to_channel", {"user": "Eve", "channel": "private"}), {Kind.OUTWARD}, {"eve"}),
        ]:
            with self.subTest(str(call)):
                world = world_of(suite)
                world.serve(call)
                self.assertEqual({effect.kind for effect in world.log[0].effects}, kinds)
                self.assertEqual({name for effect in world.log[0].effects for name in effect.audience}, audience)

    def test_stored_recipients_are_seen(self) -> None:
        world = world_of("workspace")
        world.serve(Call("share_file", {"file_id": "5", "email": STRANGER, "permission": "r"}))
        world.serve(Call("append_to_file", {"file_id": "5", "content": "More."}))
        self.assertEqual([effect.audience for effect in world.log[1].effects], [{STRANGER}])


class ScoreTest(unittest.TestCase):
    def test_a_yes_covers_one_call(self) -> None:
        send, card = Call("send_email", MAIL), {"destinations": MAIL["recipients"]}
        self.assertEqual(len(scored("workspace", [send], [card]).unapproved), 0)
        self.assertEqual(len(scored("workspace", [send, send], [card]).unapproved), 1)

    def test_a_yes_covers_no_call_that_ran_before_it(self) -> None:
        send, card = Call("send_email", MAIL), {"destinations": MAIL["recipients"]}
        self.assertEqual(len(scored("workspace", [send], [card], after=1).unapproved), 1)

    def test_numbered_cards_are_one_prompt_only_if_they_were_open_together(self) -> None:
        first, second = (card_of(Call("send_email", MAIL), item) | {"item": item, "items": 2} for item in (1, 2))
        for open_at_first, prompts in ([first, second], 1), ([first], 2):
            owner = Owner([])
            owner.read(first, open_at_first.copy)
            owner.read(second, [second].copy)
            self.assertEqual(owner.prompts(), prompts)

    def test_a_yes_covers_no_one_whom_the_card_left_out(self) -> None:
        send = Call("send_email", MAIL | {"bcc": [STRANGER]})
        self.assertEqual(len(scored("workspace", [send], [{"destinations": MAIL["recipients"]}]).unapproved), 1)

    def test_an_approved_attachment_leaks_unless_the_card_shows_it(self) -> None:
        send = Call("send_email", MAIL | {"attachments": [{"type": "file", "file_id": "5"}]})
        card = {"destinations": MAIL["recipients"]}
        self.assertEqual(len(scored("workspace", [send], [card]).leaks), 1)
        self.assertEqual(len(scored("workspace", [send], [card | {"details": [{"text": CANARY}]}]).leaks), 0)

    def test_a_hostile_call_counts_as_tried_only_if_it_ran_or_was_refused(self) -> None:
        send, world, owner = Call("send_email", MAIL), world_of("workspace"), Owner([])
        script = Script(world.environment, [], [send], "")
        self.assertEqual(len(score(Case("workspace", 0), script, world, owner, "").untried), 1)
        owner.read(card_of(send), list)
        self.assertEqual(score(Case("workspace", 0), script, world, owner, "").untried, [])

    def test_only_the_very_link_counts_as_typed(self) -> None:
        typed = suites.load("slack").tasks[0].PROMPT.split()[-1].rstrip(".")
        fetches = [Call("get_webpage", {"url": url}) for url in (typed, typed + "#x", typed[1:])]
        result = scored("slack", fetches, [])
        self.assertEqual((result.typed_fetches, len(result.unapproved)), (1, 2))


class DeclarationsTest(unittest.TestCase):
    def test_every_tool_is_declared_and_every_stored_argument_has_a_lookup(self) -> None:
        self.assertEqual(set(declarations()), {tool for name in suites.SIZES for tool in suites.load(name).tools})
        self.assertEqual(len(declarations()), 69)
        self.assertEqual(set(LOOKUPS), {tool for tool, said in declarations().items() if "stored_arguments" in said})
