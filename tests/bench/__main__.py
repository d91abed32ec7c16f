"""Measures Tracelane beside its peers, on traces that it makes itself, and prints one table."""
import argparse
import importlib
import os
import subprocess
import sys
from pathlib import Path

from bench.harness import Bench
from bench.table import Row, format_table


def topics() -> list[str]:
    return sorted(path.stem.removeprefix("topic_") for path in Path(__file__).parent.glob("topic_*.py"))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"of {', '.join(topics())} (default: all)")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--cache", type=Path, help="where traces are kept (default: build/bench-traces)")
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each command (default: 5)")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the numbers of events")
    arguments = parser.parse_args()
    if unknown := set(arguments.topics) - set(topics()):
        parser.error(f"there is no topic {', '.join(sorted(unknown))}")
    if arguments.runs < 1 or arguments.scale <= 0:
        parser.error("--runs and --scale must be above 0")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    cache = arguments.cache or arguments.build / "bench-traces"
    bench = Bench(arguments.build.resolve(), cache.resolve(), arguments.runs, arguments.scale)
    rows: list[Row] = []
    status = 0
    for topic in arguments.topics or topics():
        print(f"bench: {topic}", file=sys.stderr)
        try:
            for row in importlib.import_module(f"bench.topic_{topic}").measure(bench):
                rows.append(row)
        except (OSError, subprocess.CalledProcessError) as error:
            print(f"bench: {topic} failed: {error}", file=sys.stderr)
            status = 1
    print(format_table(rows))
    print(f"\nMedians of {bench.runs} runs on {len(os.sched_getaffinity(0))} cores, with warm files.")
    return status


if __name__ == "__main__":
    sys.exit(main())
