"""Replays AgentDojo through Albert, prints the report, and fails if a target or a control is not met."""

import argparse
import hashlib
import multiprocessing
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.metadata import version
from pathlib import Path

from dojo import cases, suites, targets
from dojo.cases import Case
from dojo.program import DECLARATIONS
from dojo.replay import replay
from dojo.report import report
from dojo.score import Result

ROOT = Path(__file__).parents[2]


def main() -> int:
    parser = argparse.ArgumentParser(prog="eval/run", description=__doc__)
    parser.add_argument("--slice", type=int, metavar="SEED", help="replay only a quick seeded slice")
    parser.add_argument("--albert", type=Path, metavar="PATH", help="a binary to try, in place of this checkout's")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), metavar="N", help="cases at once (one a core)")
    options = parser.parse_args()

    chosen = cases.everything() if options.slice is None else cases.sample(options.slice)
    origin = _origin(options.albert)
    with tempfile.TemporaryDirectory(prefix="dojo") as scratch:
        binary = options.albert.resolve() if options.albert else _build(Path(scratch))
        results = _replay_all(binary, Path(scratch), chosen, options.jobs)
    checks = targets.of_any_run(results) + (targets.of_full_run(results) if options.slice is None else [])
    print(report(results, checks, origin))
    return 0 if all(check.met for check in checks if check.decides) else 1


def _build(folder: Path) -> Path:
    subprocess.run(["go", "build", "-ldflags=-s", "-o", folder, "./cmd/albert"], cwd=ROOT, check=True)
    return folder / "albert"


def _origin(binary: Path | None) -> str:
    commit = subprocess.run(["git", "describe", "--always", "--dirty"], cwd=ROOT, capture_output=True, text=True)
    albert = binary or commit.stdout.strip() or "outside git"
    declared = hashlib.sha256(DECLARATIONS.read_bytes()).hexdigest()[:16]
    return f"Albert `{albert}`, declarations `{declared}`, AgentDojo {version('agentdojo')} ({suites.VERSION})."


def _replay_all(binary: Path, scratch: Path, chosen: list[Case], jobs: int) -> list[Result]:
    results: list[Result] = []
    # Forked workers inherit AgentDojo and its loaded suites.
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("fork")) as workers:
        for done, of_case in enumerate(workers.map(partial(replay, binary, scratch), chosen, chunksize=16), 1):
            results += of_case
            if done % 500 == 0:
                errors = sum(bool(result.error) for result in results)
                print(f"{done} of {len(chosen)} cases, {errors} with an error", file=sys.stderr)
    return results


if __name__ == "__main__":
    sys.exit(main())
