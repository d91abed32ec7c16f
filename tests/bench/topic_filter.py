"""Filters and searches beside the load of the same trace and jumps in the event table, timed inside one
process, and commands with a filter on a narrow range."""
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator

from bench import lttng
from bench.harness import Bench
from bench.table import Row, events, seconds, within
from bench.topic_live import syscalls_pipe

# Each filter has the most that it may take, in loads.
Filters = dict[str, float | None]


def rows(bench: Bench, name: str, trace: Path, filters: Filters) -> Iterator[Row]:
    command = [str(bench.build / "tests/bench/time-search"), str(trace), *filters]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(bench.runs + 1)][1:]
    load = statistics.median(run["load"] for run in runs)
    for index, (expression, factor) in enumerate(filters.items()):
        time = statistics.median(run["filters"][index]["seconds"] for run in runs)
        title = f"{name}: {expression} ({runs[0]['filters'][index]['matches']:,} matches)"
        yield within(title, time, "load", load, factor) if factor else Row(title, seconds(time))
    for key, title in (("jump", "jump to a row"), ("row_of", "find an event's row")):
        yield Row(f"{name}: {title}", seconds(statistics.median(run[key] for run in runs)))


def range_rows(bench: Bench, name: str, trace: Path) -> Iterator[Row]:
    """Each command on a narrow range, with and without the option. Both load the trace."""
    narrow = ("--from=10ms", "--to=10.1ms")
    for command, option in ((["dump"], "--filter=12"), (["dump"], "--track-by=datum"),
                            (["stats", "--by=type"], "--filter=datum > 100"),
                            (["export", "--format=csv", "-o", "-"], "--filter=12"),
                            (["query", "SELECT count(*) FROM events"], "--filter=12")):
        plain, narrowed = bench.medians(bench.command(command[0], *command[1:], *narrow, trace),
                                        bench.command(command[0], *command[1:], *narrow, option, trace))
        yield within(f"{name}: {command[0]} of 0.1 ms with {option}", narrowed, "without it", plain, 1.3)
    info, folded = bench.medians(bench.command("info", trace),
                                 bench.command("export", "--format=folded", "-o", "-", "--filter=12", trace))
    yield within(f"{name}: folded export, filtered, without stacks", folded, "info", info, 1.3)


def update_seconds(bench: Bench, count: int, search: str) -> float:
    trace = syscalls_pipe(bench, count)
    with tempfile.TemporaryDirectory(dir=bench.cache) as folder:
        return float(subprocess.check_output(
            [bench.build / "tests/bench/time-updates", trace, Path(folder) / "copy", "search", search]))


def update_rows(bench: Bench) -> Iterator[Row]:
    tenth, count = bench.scaled(1_000_000), bench.scaled(10_000_000)
    for search in ("NR", "duration > 2us"):
        try:
            shorter, longer = update_seconds(bench, tenth, search), update_seconds(bench, count, search)
        except subprocess.CalledProcessError:
            print("bench: perf cannot record system calls here, so updates are not timed", file=sys.stderr)
            return
        yield within(f"perf, following: {search} and its tables, an update after {events(count)} events", longer,
                     f"after {events(tenth)}", shorter, 1.5)


def measure(bench: Bench) -> Iterator[Row]:
    count = bench.scaled(10_000_000)
    size = events(count)
    undecoded: Filters = {"name ~ ^ip4": 0.5, "not track ~ ^bgpd": 0.5}
    words: Filters = {"lookup": 3, "1234": 3}
    yield from rows(bench, f"CPEL, {size} events", bench.trace("cpel", count),
                    {**undecoded, "datum > 100": 3, **words, "label ~ 12": None})
    yield from rows(bench, f"CPEL, {events(10 * count)} events", bench.trace("cpel", 10 * count), words)
    yield from rows(bench, f"CPEL, {size} events, 10,000 tracks", bench.trace("cpel", count, tracks=10_000),
                    {**undecoded, "datum > 100": 3})
    yield from rows(bench, f"elog, {size} events", bench.trace("elog", count),
                    {**undecoded, "arg0 > 100": 3, **words})
    yield from rows(bench, f"CTF, {size} events", bench.trace("ctf-kernel", count, tracks=200),
                    {"name ~ ^syscall": 0.5, "ret > 100": 3, "orders": 3, "1234": 3})
    yield from rows(bench, f"LTTng-UST, {size} events",
                    bench.cached(f"{count}.lttng-ust", lambda path: lttng.record(path, count)), words)
    yield from rows(bench, f"perf.data, {size} events", bench.trace("perf", count), words)
    for many in (count, 10 * count):
        yield from range_rows(bench, f"CPEL, {events(many)} events", bench.trace("cpel", many))
    yield from update_rows(bench)
