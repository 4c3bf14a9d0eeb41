"""Run the benchmarks, and print one Markdown table a topic: `python -m benchmarks [TOPIC...]`."""

import argparse
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Comparison

TOPICS = ("scoring", "board", "startup", "methods", "photos", "web")


def row(result: Comparison) -> str:
    cells = [result.work, figure(result.ours, result.unit), result.reference, "", "", result.target]
    if result.theirs:
        cells[3:5] = figure(result.theirs, result.unit), f"{result.ours / result.theirs:.2f}"
    return f"| {' | '.join(cells)} |"


def figure(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        value, unit = value * 1000, "ms"
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", default=TOPICS, help=f"{', '.join(TOPICS)}; gpu")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="the real data")
    args = parser.parse_args()
    for topic in args.topics:
        print(f"\n## {topic.capitalize()}\n")
        print("| work | ccbench | beside | its figure | ratio | target |")
        print("|---|---|---|---|---|---|")
        with tempfile.TemporaryDirectory() as work:
            for result in import_module(f"benchmarks.{topic}").run(Path(work), args.data.resolve()):
                print(row(result), flush=True)


if __name__ == "__main__":
    main()
