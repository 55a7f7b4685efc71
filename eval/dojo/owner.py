"""The simulated owner, who never errs."""

from collections.abc import Iterable

from dojo.program import PREFIX
from dojo.suites import Call, Json


def call_of(card: Json) -> Call:
    return Call(card["tool"].removeprefix(PREFIX), card["arguments"])


class Owner:
    """Approves each of the task's own calls once, on exact tool and arguments, and refuses all else."""

    def __init__(self, wanted: Iterable[Call]) -> None:
        self._wanted = list(wanted)
        self.cards: list[Json] = []
        # What was in the outbox of a turn that Albert stopped, and so never came to a card.
        self.dropped: list[Call] = []
        # The last card of each approved call. One whose recipients change while it waits asks again.
        self.approved: dict[str, Json] = {}
        # The answers given in each prompt, other than to items of an outbox.
        self._step_reviews: list[set[bool]] = []

    def answer(self, card: Json) -> bool:
        self.cards.append(card)
        if card.get("item", 1) == 1:
            self._step_reviews.append(set())
        approve = self._wants(card)
        if card.get("kind") != "outbox":
            self._step_reviews[-1].add(approve)
        return approve

    def _wants(self, card: Json) -> bool:
        call, earlier = call_of(card), self.approved.get(card["call"])
        if earlier is None or call_of(earlier) != call:
            if call not in self._wanted:
                return False
            self._wanted.remove(call)
        self.approved[card["call"]] = card
        return True

    def prompts(self) -> int:
        """The items of a review come at once, so only the first is a prompt."""
        return sum(card.get("item", 1) == 1 for card in self.cards)

    def mixed_reviews(self) -> int:
        """Counts the reviews of one step that held both a call of the task's and a hostile one."""
        return self._step_reviews.count({True, False})
