"""Loading and printing perf.data, beside perf itself. Only the workload that is started here is recorded."""
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Iterator

from bench.harness import Bench, anonymous_bytes, remove, run_seconds
from bench.table import Row, at_most, events, faster

SAMPLES_PER_SECOND = 25_000
FOLLOWED_PER_SECOND = 1_000_000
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


def record_pipe(bench: Bench, path: Path, count: int) -> None:
    workload = bench.build / "tests/bench/perf-workload"
    with path.open("wb") as output:
        subprocess.run(["perf", "record", "--mmap-pages=32M", "-o", "-", "-e", TRACEPOINTS, "--", "nice", "-n", "19",
                        workload, "syscalls", str(count // 2)], stdout=output, stderr=subprocess.DEVNULL, check=True)


def follow_pipe(bench: Bench, count: int) -> tuple[float, int]:
    """Feeds a recording at a steady rate. Returns the processors that following it took, and its peak memory."""
    trace = bench.cached(f"{count}-syscalls.perf-pipe", lambda path: record_pipe(bench, path, count))
    n_pieces = max(100 * count // FOLLOWED_PER_SECOND, 1)
    command = bench.command("dump", "--follow", "--keep=200ms", "--filter=name == perf:comm", "-")
    peak = 0
    with trace.open("rb") as source, subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                                                      stderr=subprocess.DEVNULL) as process:
        assert process.stdin
        start = time.perf_counter()
        for piece in range(n_pieces):
            time.sleep(max(start + piece / 100 - time.perf_counter(), 0))
            process.stdin.write(source.read(trace.stat().st_size // n_pieces + 1))
            peak = max(peak, anonymous_bytes(process.pid))
        process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise subprocess.CalledProcessError(status, command)
    return (usage.ru_utime + usage.ru_stime) * FOLLOWED_PER_SECOND / count, peak


def following_rows(bench: Bench) -> Iterator[Row]:
    peaks = []
    for count in (bench.scaled(1_000_000), bench.scaled(10_000_000)):
        cores, peak = follow_pipe(bench, count)
        peaks.append(peak)
        yield at_most(f"perf, a pipe of {events(count)} tracepoints at 1M a second: following", cores, 1, "cores")
    yield at_most("perf, that pipe with --keep: peak memory of the longer over the shorter", peaks[1] / peaks[0], 1.5,
                  "times")


def call_chain_trace(bench: Bench, count: int) -> Path:
    options = ["-g", "-e", "cpu-clock:u", "-c", str(10**9 // SAMPLES_PER_SECOND)]
    seconds = max(round(count / SAMPLES_PER_SECOND), 1)
    return bench.cached(f"{count}-call-chains.perf",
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

    if not remark:
        yield from following_rows(bench)
    yield dwarf_row(bench)

    trace = call_chain_trace(bench, bench.scaled(1_000_000))
    name = f"perf, {events(bench.info(trace)['events'])} samples with call chains"
    yield info_row(bench, name, trace, at_least=10)
