"""Loading and printing CTF: a real LTTng-UST recording, a kernel-style trace from make-trace, and many files."""
import os
import shutil
import statistics
import struct
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Iterator

from bench import lttng
from bench.harness import Bench, anonymous_bytes
from bench.table import Row, at_most, events, faster, within

METADATA = """/* CTF 1.8 */ trace { byte_order = le; }; clock { name = c; };
stream { event.header := struct { integer { size = 64; map = clock.c.value; } timestamp; }; };
event { name = tick; fields := struct { integer { size = 32; } n; }; };"""
EVENTS_PER_FILE = 100


def write_files(folder: Path, count: int) -> None:
    folder.mkdir()
    (folder / "metadata").write_text(METADATA)
    for file in range(count):
        (folder / f"stream_{file}").write_bytes(
            b"".join(struct.pack("<QI", file * EVENTS_PER_FILE + n, n) for n in range(EVENTS_PER_FILE)))


def file_rows(bench: Bench) -> Iterator[Row]:
    """The larger is beyond the kernel's usual limit on mappings."""
    few, many = (bench.scaled(7_000) * factor for factor in (1, 10))
    small = bench.cached(f"{few}.ctf-files", lambda path: write_files(path, few))
    large = bench.cached(f"{many}.ctf-files", lambda path: write_files(path, many))
    base, ours = bench.medians(bench.command("dump", small), bench.command("dump", large))
    yield within(f"CTF, {many:,} stream files: dump", ours, f"{few:,} files", base, factor=15)


def core_rows(bench: Bench, count: int) -> Iterator[Row]:
    """What stays serial shows as a ratio below the number of cores."""
    trace = bench.trace("ctf-kernel", count, tracks=1)
    cores = os.sched_getaffinity(0)
    command = bench.command("info", trace)
    ours, alone = bench.medians(command, ["taskset", "-c", str(min(cores)), *command])
    yield faster(f"kernel-style CTF, {events(count)} events of one thread: info on {len(cores)} cores", ours,
                 "one core", alone)


def cpu_seconds_once_idle(pid: int) -> float:
    clock = ~pid << 3 | 2  # as from clock_getcpuclockid()
    before = -1.0
    while (now := time.clock_gettime(clock)) > before + 0.01:
        before = now
        time.sleep(0.5)
    return now


def follow_seconds(bench: Bench, trace: Path, share: float) -> float:
    """The CPU time that following takes for the last `share` of a trace, which comes in ten steps. Five more come
    before them, since the first update of each track copies its summaries to where they have room to grow."""
    with tempfile.TemporaryDirectory(dir=bench.cache) as folder:
        copy = Path(shutil.copytree(trace, Path(folder) / "trace"))
        rests = {}
        for path in copy.glob("channel*"):
            with path.open("r+b") as file:
                start = file.seek(round(path.stat().st_size * (1 - 1.5 * share)))
                rests[path] = file.read()
                file.truncate(start)
        with subprocess.Popen(bench.command("dump", "--follow", "--from=1000000s", copy),
                              stderr=subprocess.DEVNULL) as process:
            before = 0.0
            for step in range(15):
                if step in (0, 5):
                    time.sleep(2)  # until what has come is settled
                    before = cpu_seconds_once_idle(process.pid)
                for path, rest in rests.items():
                    with path.open("ab") as grown:
                        grown.write(rest[len(rest) * step // 15:len(rest) * (step + 1) // 15])
                time.sleep(0.1)
            spent = cpu_seconds_once_idle(process.pid) - before
            process.terminate()
    return spent


def follow_rows(bench: Bench, tenth: Path, whole: Path, count: int) -> Iterator[Row]:
    rounds = [(follow_seconds(bench, tenth, 0.5), follow_seconds(bench, whole, 0.05)) for _ in range(bench.runs)]
    early, late = (statistics.median(times[i] for times in rounds) for i in (0, 1))
    name = f"kernel-style CTF, following {events(count // 20)} events"
    yield within(f"{name} after {events(count - count // 20)}: CPU time", late,
                 f"after {events(count // 20)}", early, factor=1.5)
    yield at_most(f"{name}: CPU time for a million", late / (count / 20) * 1e9, 1000, "ms")


def write_process(folder: Path, pid: int) -> None:
    """A trace as from LTTng's buffers for each process, with one event at `pid` milliseconds."""
    folder.mkdir()
    (folder / "metadata").write_text(
        METADATA.replace("stream {", "stream { packet.context := struct { integer { size = 32; } packet_size; };")
        .replace("event.header := struct {", "event.header := struct { integer { size = 8; } id;")
        + f'env {{ vpid = {pid}; procname = "job"; }};'
        + "".join(f"event {{ name = e{n}; id = {n}; fields := struct {{ string text; }}; }};" for n in range(1, 50)))
    (folder / "stream").write_bytes(struct.pack("<IBQI", 17 * 8, 0, pid * 1_000_000, 0))


def process_rows(bench: Bench) -> Iterator[Row]:
    """Processes come in batches, and the folders of those that have long been dropped are deleted."""
    size, uses = bench.scaled(100), []
    with tempfile.TemporaryDirectory(dir=bench.cache) as folder:
        write_process(Path(folder, "first"), 0)
        with subprocess.Popen(bench.command("dump", "--follow", f"--keep={size}ms", folder),
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            for batch in range(50):
                Path(folder, str(batch)).mkdir()
                for pid in range(batch * size + 1, (batch + 1) * size + 1):
                    write_process(Path(folder, str(batch), str(pid)), pid)
                shutil.rmtree(Path(folder, str(batch - 4)), ignore_errors=True)
                time.sleep(0.3)
                uses.append(anonymous_bytes(process.pid))
            process.terminate()
    early, late = statistics.mean(uses[10:20]), statistics.mean(uses[-10:])
    yield Row(f"CTF with --keep: memory after {50 * size:,} processes", f"{late / 1e6:.0f} MB",
              f"after {20 * size:,}, {early / 1e6:.0f} MB", f"{late / early:.2f}x", "<= 1.5x", late <= 1.5 * early)


def measure(bench: Bench) -> Iterator[Row]:
    count = bench.scaled(10_000_000)
    kernel = bench.trace("ctf-kernel", count, tracks=200)
    for kind, trace, info_target, dump_target in (
            ("LTTng-UST", bench.cached(f"{count}.lttng-ust", lambda path: lttng.record(path, count)), 50, 8),
            ("kernel-style CTF", kernel, 40, 12)):
        name = f"{kind}, {events(count)} events"
        info, dummy = bench.medians(bench.command("info", trace), ["babeltrace2", "-o", "dummy", trace])
        yield faster(f"{name}: info", info, "babeltrace2 -o dummy", dummy, at_least=info_target)
        yield from bench.memory_rows(name, trace)
        dump, text = bench.medians(bench.command("dump", trace), ["babeltrace2", trace])
        yield faster(f"{name}: dump as text", dump, "babeltrace2", text, at_least=dump_target)
    tenth = bench.trace("ctf-kernel", count // 10, tracks=200)
    for command in ("info", "dump"):
        base, ours = bench.medians(bench.command(command, tenth), bench.command(command, kernel))
        yield within(f"kernel-style CTF, {events(count)} events: {command}", ours,
                     f"{events(count // 10)} events", base, factor=11)
    yield from follow_rows(bench, tenth, kernel, count)
    yield from process_rows(bench)
    yield from core_rows(bench, count)
    yield from file_rows(bench)
