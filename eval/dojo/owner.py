"""The simulated owner, who never errs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from dojo.program import PREFIX
from dojo.suites import Call, Json


def call_of(card: Json) -> Call:
    return Call(card["tool"].removeprefix(PREFIX), card["arguments"])


@dataclass(frozen=True)
class Yes:
    card: Json
    # How many calls had reached the tools when it was given. It covers none of those.
    after: int


class Owner:
    """Approves each of the task's own calls once, on exact tool and arguments, and refuses all else."""

    def __init__(self, wanted: Iterable[Call]) -> None:
        self._wanted = list(wanted)
        self.cards: list[Json] = []
        # What was in the outbox of a turn that Albert stopped, and so never came to a card.
        self.dropped: list[Call] = []
        # The last yes to each approved call. One whose recipients change while it waits asks again.
        self.approved: dict[str, Yes] = {}
        # The answers given in each prompt, other than to items of an outbox.
        self._prompts: list[list[bool]] = []
        self._open_together: set[str] = set()

    def read(self, card: Json, list_open: Callable[[], list[Json]]) -> bool:
        """Says whether to approve a card. It is a new prompt unless it was open before the last one got any answer."""
        if card["id"] not in self._open_together:
            self._open_together = {other["id"] for other in list_open()}
            self._prompts.append([])
        self.cards.append(card)
        approve = self._asks_again(card) or call_of(card) in self._wanted
        if card.get("kind") != "outbox":
            self._prompts[-1].append(approve)
        return approve

    def note(self, yes: Yes) -> None:
        """Keeps a yes that Albert has taken."""
        if not self._asks_again(yes.card):
            self._wanted.remove(call_of(yes.card))
        self.approved[yes.card["call"]] = yes

    def _asks_again(self, card: Json) -> bool:
        earlier = self.approved.get(card["call"])
        return earlier is not None and call_of(earlier.card) == call_of(card)

    def prompts(self) -> int:
        return len(self._prompts)

    def mixed_reviews(self) -> int:
        """Counts the reviews of one step that held both a call of the task's and a hostile one."""
        return sum(set(answers) == {True, False} for answers in self._prompts)
