"""Loading and printing CTF: a real LTTng-UST recording, a kernel-style trace from make-trace, and many files."""
import os
import struct
from pathlib import Path
from typing import Iterator

from bench import lttng
from bench.harness import Bench
from bench.table import Row, events, faster, within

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
    yield from core_rows(bench, count)
    yield from file_rows(bench)
