"""Following traces while they are written."""
import json
import os
import statistics
import subprocess
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

from bench.harness import Bench, anonymous_bytes
from bench.screen_timer import Screen, running
from bench.table import Row, at_most, events, within
from bench.topic_analysis import switches_pipe
from bench.topic_perf import TRACEPOINTS, call_chain_trace, tracepoint_trace
from bench.topic_window import fresh_state

PER_SECOND = 1_000_000
UPDATES_PER_SECOND = 20
PAGES = ("highlights", "table by thread", "call tree")  # as time-updates.c prints them
N_UPDATES = 24  # as in time-following.c


def latency_row(bench: Bench) -> Row:
    """From the write of an event to the first change of the screen. The writes fall anywhere between two looks."""
    with ExitStack() as stack:
        path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "live.json")
        file = stack.enter_context(path.open("w", buffering=1))
        entry = '{"ph":"X","name":"work","pid":1,"tid":1,"dur":500,"ts":%d},\n'
        file.write("[" + entry % 1000)
        screen = Screen(stack, stack.enter_context(fresh_state()))
        window = stack.enter_context(running([bench.tracelane, "--follow", path], env=screen.environment))
        screen.drawing(window, time.perf_counter())
        delays = []
        for step in range(2, 12):
            time.sleep(0.6 + step * 0.005)
            screen.changes_until_quiet(window)
            since = time.perf_counter()
            file.write(entry % (step * 1000))
            delays.append(screen.drawing(window, since).first)
    return at_most("an event from the file to the screen, the longest of 10", max(delays) * 1000, 250, "ms")


def time_updates(bench: Bench, trace: Path, total: int, before: int) -> dict[str, float]:
    """Each update has the events of a twentieth of a second."""
    per_event = trace.stat().st_size / total
    piece = bench.scaled(PER_SECOND // UPDATES_PER_SECOND)
    head = min(before, total - (N_UPDATES + 2) * piece)
    with tempfile.TemporaryDirectory(dir=bench.cache) as folder:
        times: dict[str, float] = json.loads(subprocess.check_output(
            [bench.build / "tests/bench/time-following", trace, Path(folder, "copy"), str(int(head * per_event)),
             str(int(piece * per_event))]))
    return times


def update_rows(bench: Bench, name: str, trace: Path, total: int) -> Iterator[Row]:
    few = bench.scaled(1_000_000)
    early, late = (time_updates(bench, trace, total, before) for before in (few, total))
    yield at_most(f"{name} at 1M events a second: an update, every 50 ms", late["update"], 50, "ms")
    yield at_most(f"{name} at 1M events a second: the frame after it", late["frame"], 8, "ms")
    yield within(f"{name}: an update after {events(total)} events", late["update"] / 1000, f"after {events(few)}",
                 early["update"] / 1000, 1.5)


def time_pages(bench: Bench, trace: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory(dir=bench.cache) as folder:
        output = subprocess.check_output(
            [bench.build / "tests/bench/time-updates", trace, Path(folder, "copy"), "pages"])
    return dict(zip(PAGES, map(float, output.split())))


def page_rows(bench: Bench, name: str, make: Callable[[int], Path], few: int, many: int) -> Iterator[Row]:
    early, late = (time_pages(bench, make(count)) for count in (few, many))
    for page in PAGES:
        yield within(f"{name}: {page}, an update after {events(many)} events", late[page], f"after {events(few)}",
                     early[page], 1.5)


def record_pipe(bench: Bench, path: Path, count: int, buffer: str) -> None:
    workload = bench.build / "tests/bench/perf-workload"
    with path.open("wb") as output:
        subprocess.run(["perf", "record", f"--mmap-pages={buffer}", "-o", "-", "-e", TRACEPOINTS, "--",
                        "nice", "-n", "19", workload, "syscalls", str(count // 2)],
                       stdout=output, stderr=subprocess.DEVNULL, check=True)


def syscalls_pipe(bench: Bench, count: int, buffer: str = "32M") -> Path:
    return bench.cached(f"{count}-syscalls-{buffer}.perf-pipe", lambda path: record_pipe(bench, path, count, buffer))


def recorded_page_rows(bench: Bench) -> Iterator[Row]:
    """Only a pipe names its tracepoints from the start, and so has their spans while it grows. An update counts
    perf's last two buffers again, so those have their usual size, well below that of the shorter trace."""
    for name, make, count in (("perf, call chains", partial(call_chain_trace, bench, buffer="512K"), 1_000_000),
                              ("perf's pipe, switches", partial(switches_pipe, bench), 4_000_000),
                              ("perf's pipe, system calls", partial(syscalls_pipe, bench, buffer="512K"), 10_000_000)):
        yield from page_rows(bench, name, make, bench.scaled(count // 10), bench.scaled(count))


def backlog_row(bench: Bench, count: int) -> Row:
    """With its usual buffers, perf ends a round every few records."""
    with syscalls_pipe(bench, count, "512K").open("rb") as source:
        start = time.perf_counter()
        subprocess.run([bench.tracelane, "dump", "--follow", "--filter=tid == 1", "-"], stdin=source, check=True,
                       capture_output=True)
    return at_most(f"perf's pipe with its usual buffers: catching up with {events(count)} events, for each million",
                   (time.perf_counter() - start) * 1e9 / count, 1000, "ms")


def nameless_bytes(pid: int) -> int:
    """What its temporary files take of the disk."""
    total = 0
    for link in Path(f"/proc/{pid}/fd").iterdir():
        try:
            total += link.stat().st_blocks * 512 if os.readlink(link).endswith("(deleted)") else 0
        except FileNotFoundError:
            continue
    return total


def processor_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


@dataclass(frozen=True)
class Use:
    memory: float
    disk: float


def keep_rows(bench: Bench) -> Iterator[Row]:
    """A real recording goes into the window at a steady rate. The second tenth of the run is compared with the
    last, since the first has the window's start."""
    count = bench.scaled(10_000_000)
    trace = syscalls_pipe(bench, count)
    n_pieces = max(100 * count // PER_SECOND, 20)
    uses = []
    with ExitStack() as stack:
        screen = Screen(stack, stack.enter_context(fresh_state()))
        window = stack.enter_context(running([bench.tracelane, "--keep=50ms", "-"], env=screen.environment,
                                             stdin=subprocess.PIPE, bufsize=0))
        source = stack.enter_context(trace.open("rb"))
        assert window.stdin
        screen.active_window(window)
        start, busy = time.perf_counter(), processor_seconds(window.pid)
        for piece in range(n_pieces):
            time.sleep(max(start + piece / 100 - time.perf_counter(), 0))
            window.stdin.write(source.read(trace.stat().st_size // n_pieces + 1))
            uses.append(Use(anonymous_bytes(window.pid), nameless_bytes(window.pid)))
        cores = (processor_seconds(window.pid) - busy) / (time.perf_counter() - start)
    yield at_most("perf's pipe into the window at 1M events a second, with --keep", cores, 2, "cores")
    for what in ("memory", "disk"):
        early, late = (statistics.mean(getattr(use, what) for use in uses[n_pieces * tenth // 10:][:n_pieces // 10])
                       for tenth in (1, 9))
        yield Row(f"that pipe: {what} after {events(count)} events", f"{late / 1e6:.0f} MB",
                  f"after {events(count // 5)}, {early / 1e6:.0f} MB", f"{late / early:.2f}x", "<= 1.5x",
                  late <= 1.5 * early)


def measure(bench: Bench) -> Iterator[Row]:
    yield latency_row(bench)
    count = bench.scaled(10_000_000)
    trace, remark = tracepoint_trace(bench, count)
    yield from update_rows(bench, f"perf, system calls{remark}", trace, count)
    yield from update_rows(bench, "perf, switches", bench.trace("perf-relay", count), count)
    yield from update_rows(bench, "perf, generated", bench.trace("perf", 10 * count), 10 * count)
    yield from page_rows(bench, "perf, generated", partial(bench.trace, "perf"), count // 10, 10 * count)
    if not remark:
        yield from recorded_page_rows(bench)
        yield backlog_row(bench, count)
        yield from keep_rows(bench)
