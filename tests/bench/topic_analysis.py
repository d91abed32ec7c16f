"""Pairing beside the load of the same trace, and the lanes' queries."""
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator

from bench import lttng
from bench.harness import Bench
from bench.table import Row, at_most, events, seconds, within
from bench.topic_perf import tracepoint_trace

BYTES_PER_SPAN = 16


def medians(bench: Bench, trace: Path) -> dict[str, float]:
    command = [bench.build / "tests/bench/time-analysis", trace]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(bench.runs + 1)][1:]
    return {key: statistics.median(run[key] for run in runs) for key in runs[0]}


def states_row(name: str, median: dict[str, float]) -> Row:
    return within(f"{name}: states and CPU load", median["scheduling"] + median["counting"], "load", median["load"],
                  0.5)


def record_switches(path: Path, count: int) -> None:
    """Two threads that wake each other, as perf writes them to a pipe."""
    with path.open("wb") as output:
        subprocess.run(["perf", "record", "--mmap-pages=1M", "-o", "-", "--switch-events", "--sample-cpu", "-g", "-e",
                        "cpu-clock", "--", "sh", "-c", f"perf bench sched pipe -T -l {count // 4 + 1} >/dev/null"],
                       stdout=output, stderr=subprocess.DEVNULL, check=True)


def time_updates(bench: Bench, trace: Path, *arguments: str) -> float:
    with tempfile.TemporaryDirectory(dir=bench.cache) as folder:
        program = bench.build / "tests/bench/time-updates"
        return float(subprocess.check_output([program, trace, Path(folder) / "copy", *arguments]))


def switches_pipe(bench: Bench, count: int) -> Path:
    return bench.cached(f"{count}-switches.perf-pipe", lambda path: record_switches(path, count))


def update_seconds(bench: Bench, count: int) -> float:
    return time_updates(bench, switches_pipe(bench, count))


def span_update_row(bench: Bench) -> Row:
    tenth, count = bench.scaled(200_000), bench.scaled(2_000_000)
    shorter, longer = (time_updates(bench, bench.trace("chrome", size, tracks=16), "spans") for size in (tenth, count))
    return within(f"Chrome JSON, following: spans, an update after {events(count)} events", longer,
                  f"after {events(tenth)}", shorter, 1.5)


def update_rows(bench: Bench) -> Iterator[Row]:
    tenth, count = bench.scaled(400_000), bench.scaled(4_000_000)
    try:
        shorter, longer = update_seconds(bench, tenth), update_seconds(bench, count)
    except subprocess.CalledProcessError:
        print("bench: perf cannot record switches here, so updates of states are not timed", file=sys.stderr)
        return
    yield within(f"perf, following: states, load and stacks, an update after {events(count)} switch records", longer,
                 f"after {events(tenth)}", shorter, 1.5)


def pairing_row(name: str, median: dict[str, float]) -> Row:
    return within(f"{name}: pairing {median['spans']:,.0f} spans", median["pairing"], "load", median["load"], 0.5)


def pairing_rows(bench: Bench, count: int) -> Iterator[Row]:
    """Of many tracks and of one, which the cores have to share."""
    calls = bench.cached(f"{count}-calls.lttng-ust", lambda path: lttng.record(path, count, calls=True))
    traces = {"CPEL": bench.trace("cpel", count), "CPEL on one track": bench.trace("cpel", count, tracks=1),
              "LTTng-UST functions in one thread": calls}
    for name, trace in traces.items():
        yield pairing_row(f"{name}, {events(count)} events", medians(bench, trace))


def rows(bench: Bench, name: str, trace: Path) -> Iterator[Row]:
    median = medians(bench, trace)
    yield pairing_row(name, median)
    yield at_most(f"{name}: memory per span", median["bytes"] / max(median["spans"], 1), BYTES_PER_SPAN, "B")
    yield Row(f"{name}: statistics by span", seconds(median["statistics"]))
    yield at_most(f"{name}: the slowest spans, once paired", 1000 * median["listing"], 100, "ms")
    yield within(f"{name}: highlights", median["highlights"], "load", median["load"], 1)
    if median["cpus"]:
        yield states_row(name, median)
    yield Row(f"{name}: querying 50 lanes of 1,920 columns, slowest zoom", seconds(median["drawing"]))


def measure(bench: Bench) -> Iterator[Row]:
    count = bench.scaled(10_000_000)
    size = events(count)
    yield from pairing_rows(bench, bench.scaled(1_000_000))
    yield from pairing_rows(bench, count)
    yield span_update_row(bench)
    yield from rows(bench, f"elog, {size} events", bench.trace("elog", count))
    yield from rows(bench, f"kernel-style CTF, {size} events", bench.trace("ctf-kernel", count, tracks=200))
    tenth = bench.scaled(1_000_000)
    yield states_row(f"kernel-style CTF, {events(tenth)} events",
                     medians(bench, bench.trace("ctf-kernel", tenth, tracks=200)))
    trace, remark = tracepoint_trace(bench, count)
    yield from rows(bench, f"perf, {size} tracepoints{remark}", trace)

    switches = bench.scaled(1_000_000)
    median = medians(bench, bench.trace("perf-relay", 2 * switches))
    yield at_most(f"perf, {events(switches)} switches: scheduling, and a critical path of {median['steps']:,.0f} steps",
                  1000 * (median["scheduling"] + median["path"]), 1000, "ms")
    yield from update_rows(bench)
