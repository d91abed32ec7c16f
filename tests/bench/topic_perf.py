"""Loading and printing perf.data, beside perf itself. Only the workload that is started here is recorded."""
import subprocess
import sys
from pathlib import Path
from typing import Iterator

from bench.harness import Bench, remove, run_seconds
from bench.table import Row, events, faster

SAMPLES_PER_SECOND = 25_000
TRACEPOINTS = "raw_syscalls:sys_enter,raw_syscalls:sys_exit"


def record(bench: Bench, path: Path, options: list[str], work: str, amount: int) -> None:
    """The workload yields to perf, which would lose events if it had to wait for a processor."""
    workload = bench.build / "tests/bench/perf-workload"
    run_seconds(["perf", "record", "--no-buildid-cache", "--mmap-pages=32M", "-o", path, *options,
                 "--", "nice", "-n", "19", workload, work, str(amount)])


def tracepoint_trace(bench: Bench, count: int) -> tuple[Path, str]:
    try:
        return bench.cached(f"{count}-syscalls.perf",
                            lambda path: record(bench, path, ["-e", TRACEPOINTS], "syscalls", count // 2)), ""
    except subprocess.CalledProcessError:
        print("bench: perf cannot record tracepoints here, so a generated file stands in", file=sys.stderr)
        remove(bench.cache / f"{count}-syscalls.perf.unfinished")
        return bench.trace("perf", count, tracks=8), " (generated)"


def call_chain_trace(bench: Bench, count: int, buffer: str = "32M") -> Path:
    options = ["-g", "-e", "cpu-clock:u", "-c", str(10**9 // SAMPLES_PER_SECOND), f"--mmap-pages={buffer}"]
    seconds = max(round(count / SAMPLES_PER_SECOND), 1)
    return bench.cached(f"{count}-call-chains-{buffer}.perf",
                        lambda path: record(bench, path, options, "compute", seconds))


def dwarf_row(bench: Bench) -> Row:
    """Both unwind each copy of the stack, and name its inlined functions."""
    count = bench.scaled(200_000)
    options = ["--call-graph=dwarf,1024", "-e", "cpu-clock:u", "-c", str(10**9 // SAMPLES_PER_SECOND)]
    seconds = max(round(count / SAMPLES_PER_SECOND), 1)
    trace = bench.cached(f"{count}-dwarf.perf", lambda path: record(bench, path, options, "compute", seconds))
    script, folded = bench.medians(["perf", "script", "--inline", "-i", trace],
                                   bench.command("export", "--format=folded", "-o", "-", trace))
    name = f"perf, {events(bench.info(trace)['events'])} DWARF stacks with inlined frames: folded"
    return faster(name, folded, "perf script", script, at_least=10)


def info_row(bench: Bench, name: str, trace: Path, at_least: int) -> Row:
    report, info = bench.medians(["perf", "report", "--stdio", "--sort", "comm", "-i", trace],
                                 bench.command("info", trace))
    return faster(f"{name}: info", info, "perf report", report, at_least=at_least)


def measure(bench: Bench) -> Iterator[Row]:
    for count, at_least in ((1_000_000, 20), (10_000_000, 25)):
        trace, remark = tracepoint_trace(bench, bench.scaled(count))
        name = f"perf, {events(bench.info(trace)['events'])} tracepoints{remark}"
        yield info_row(bench, name, trace, at_least)
    yield from bench.memory_rows(name, trace)
    script, dump = bench.medians(["perf", "script", "-i", trace], bench.command("dump", trace))
    yield faster(f"{name}: dump as text", dump, "perf script", script, at_least=4)

    yield dwarf_row(bench)

    trace = call_chain_trace(bench, bench.scaled(1_000_000))
    name = f"perf, {events(bench.info(trace)['events'])} samples with call chains"
    yield info_row(bench, name, trace, at_least=10)
