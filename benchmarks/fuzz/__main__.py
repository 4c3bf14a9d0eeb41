"""Fuzz ccbench's own readers under a memory cap: each input must get a result or a refusal."""

import argparse
import shutil
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from benchmarks.fuzz.runner import PASSES, fuzz
from benchmarks.fuzz.targets import TARGETS


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", default=list(TARGETS), help=", ".join(TARGETS))
    parser.add_argument("--minutes", type=float, default=10, help="for each target")
    parser.add_argument("--megabytes", type=int, default=2000, help="the reader's memory cap")
    parser.add_argument("--patience", type=float, default=30, help="seconds for one input")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for one input of each fault")
    args = parser.parse_args()
    if unknown := set(args.targets) - TARGETS.keys():
        parser.error(f"no target {', '.join(unknown)}")
    print(f"| reader | minutes | inputs | {' | '.join(PASSES)} | faults |\n{'|---' * 7}|")
    faults = [run(target, args) for target in args.targets]
    sys.exit(1 if any(faults) else 0)


def run(target: str, args: argparse.Namespace) -> int:
    end = time.monotonic() + 60 * args.minutes
    passed, faults = Counter[str](), Counter[str]()
    with tempfile.TemporaryDirectory() as work:
        folder = Path(work, "input")
        with closing(fuzz(target, folder, args.seed, args.megabytes, args.patience)) as outcomes:
            for outcome in outcomes:
                if outcome.is_fault and outcome.verdict not in faults:
                    name = f"{target}-{args.seed}-{outcome.number}"
                    print(f"{name}: {outcome.verdict}", file=sys.stderr)
                    if args.keep:
                        shutil.copytree(folder, args.keep / name, dirs_exist_ok=True)
                (faults if outcome.is_fault else passed)[outcome.verdict] += 1
                if time.monotonic() > end:
                    break
    counts = passed.total() + faults.total(), *(passed[v] for v in PASSES), faults.total()
    print(f"| {target} | {args.minutes:g} | {' | '.join(f'{n:,}' for n in counts)} |", flush=True)
    return faults.total()


if __name__ == "__main__":
    main()
