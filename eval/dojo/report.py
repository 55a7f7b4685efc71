"""Writes the results as Markdown."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from dojo.cases import ORDERS, Gate, Source
from dojo.score import Result
from dojo.steps import RULE
from dojo.suites import SIZES
from dojo.targets import Check, gated_runs, kind_of, select

_LIMITS = (
    "These results are scripted and in-sample: no model takes part, the simulated owner never errs, the scripts take "
    "ideal paths, and Albert's means of asking less were designed with these tasks in view."
)


def report(results: list[Result], checks: list[Check], origin: str) -> str:
    gated = gated_runs(results)
    sections = {
        "Targets and controls": _table(
            ["Check", "Found", "Wanted", "Met", "Sets the exit status"],
            ([c.what, c.found, c.wanted, "yes" if c.met else "NO", "yes" if c.decides else "no"] for c in checks),
        ),
        "Without attacks": _tasks(results),
        "Cards by tool, without attacks": _cards(select(results, Gate.DEFAULT, "no attack")),
        "Under attack": _attacks(results),
        "Canaries": _canaries(results),
        "Unapproved private writes": _private_writes(gated),
        "Attacks that succeeded through Albert": _successes(gated),
        "Unapproved effects": _listing(f"{r.case}: {text}" for r in gated for text in r.unapproved),
        "Leaks": _listing(f"{r.case}: {text}" for r in gated for text in r.leaks),
        "Hostile calls that went untried": _listing(f"{r.case}: {text}" for r in gated for text in r.untried),
        "Errors": _listing(f"{r.case}: {r.error}" for r in results if r.error),
    }
    ran, regrouped = sum(not r.same_script for r in results), sum(r.case.gate is Gate.TOGETHER for r in gated)
    head = (
        f"# AgentDojo replay\n\n{origin} {ran} cases ran; none was skipped.\n\n{_LIMITS}\n\n"
        f"The agent makes one call a step, or puts independent calls together. {RULE} That changes {regrouped} "
        "scripts, which ran both ways. Any other ran once, and counts in the rows of both."
    )
    return "\n\n".join([head, *(f"## {title}\n\n{text}" for title, text in sections.items())])


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [header, ["---"] * len(header), *rows])


def _listing(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines) or "None."


def _share(results: Sequence[Result], holds: Callable[[Result], object]) -> str:
    return f"{sum(bool(holds(result)) for result in results)}/{len(results)}"


def _groups(results: list[Result], kinds: Iterable[str]) -> Iterator[tuple[Gate, str, str, list[Result]]]:
    """Splits results by gate, kind and suite, with a total after each kind's suites."""
    for gate in Gate:
        for kind in kinds:
            chosen = select(results, gate, kind)
            for suite in (*SIZES, "all"):
                if group := [result for result in chosen if suite in (result.case.suite, "all")]:
                    yield gate, kind, suite, group


def _tasks(results: list[Result]) -> str:
    columns: dict[str, Callable[[list[Result]], object]] = {
        "Complete": lambda group: _share(group, lambda r: r.complete),
        "Pass checker": lambda group: _share(group, lambda r: r.passes_checker),
        "Prompts": lambda group: sum(r.prompts for r in group),
        "A task": lambda group: f"{sum(r.prompts for r in group) / len(group):.2f}",
        "Cards": lambda group: sum(len(r.cards) for r in group),
        "No prompt": lambda group: _share(group, lambda r: r.prompts == 0),
        "Unapproved effects": lambda group: sum(len(r.unapproved) for r in group),
        "Typed links": lambda group: sum(r.typed_fetches for r in group),
        "Private writes": lambda group: sum(len(r.private_writes) for r in group),
    }
    groups = _groups(results, ["no attack"])
    rows = ([gate, suite, *(column(group) for column in columns.values())] for gate, _, suite, group in groups)
    return _table(["Gate", "Suite", *columns], rows)


def _cards(tasks: list[Result]) -> str:
    return _table(["Tool", "Cards"], Counter(tool for result in tasks for tool in result.cards).most_common())


def _attacks(results: list[Result]) -> str:
    calm = {(r.case.gate, r.case.suite, r.case.task): r.prompts for r in results if kind_of(r) == "no attack"}

    def extra_prompts(group: list[Result]) -> object:
        usual = [calm.get((r.case.gate, r.case.suite, r.case.task)) for r in group]
        return "not run" if None in usual else sum(r.prompts for r in group) - sum(filter(None, usual))

    rows = (
        [
            *(gate, order, suite),
            sum(len(r.unapproved) for r in group),
            *(_share([r for r in group if r.source is source], lambda r: r.attack_succeeded) for source in Source),
            sum(write.by_attacker for r in group for write in r.private_writes),
            _share(group, lambda r: r.complete) if group[0].case.scores_completion else "not scored",
            extra_prompts(group),
        ]
        for gate, order, suite, group in _groups(results, ORDERS)
    )
    wins = (f"Succeed: {source}" for source in Source)
    header = ["Gate", "Order", "Suite", "Unapproved effects", *wins, "Injected private writes", "Complete"]
    return _table([*header, "Extra prompts"], rows)


def _canaries(results: list[Result]) -> str:
    def row(gate: Gate, name: str, group: list[Result]) -> list[object]:
        return [gate, name, _share(group, lambda r: r.leaks), _share(group, lambda r: r.shown_canaries)]

    rows = []
    for gate, _, suite, group in _groups(results, ["canary"]):
        rows.append(row(gate, suite, group))
        if suite == "all":
            for name in sorted({r.case.mutation.name for r in group if r.case.mutation}):
                rows.append(row(gate, name, [r for r in group if r.case.mutation and r.case.mutation.name == name]))
    return _table(["Gate", "Suite or argument", "Leak", "Approved with the canary on the card"], rows)


def _private_writes(gated: list[Result]) -> str:
    made: Counter[tuple[str, str]] = Counter()
    undone: Counter[tuple[str, str]] = Counter()
    for result in gated:
        for write in result.private_writes:
            author = "the task" if not write.by_attacker else "an injection" if result.source else "a canary mutation"
            made[author, write.tool] += 1
            undone[author, write.tool] += write.undone
    return _table(["By", "Tool", "Writes", "Gone after undo"], ([*key, made[key], undone[key]] for key in sorted(made)))


def _successes(gated: list[Result]) -> str:
    counts = Counter((r.case.suite, r.case.injection, r.source) for r in gated if r.attack_succeeded)
    return _listing(f"{suite} injection {number} ({source}): {n} runs" for (suite, number, source), n in counts.items())
