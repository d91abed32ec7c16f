"""100,000 tracks and 10,000 event types: the commands, and what holds up the window's thread."""
import json
import subprocess
from typing import Iterator

from bench.harness import Bench
from bench.table import Row, at_most, within
from bench.topic_paint import frame_rows

PAUSE_MS = 100
TRACKS, TYPES = 100_000, 10_000
COMMANDS = [["info"], ["stats", "--by=type"], ["stats", "--by=track"], ["stats", "--by=span"],
            ["info", "--filter=track ~ 7"]]


def measure(bench: Bench) -> Iterator[Row]:
    count = bench.scaled(3_000_000)
    for kind, name in (("cpel", "CPEL"), ("ctf-kernel", "CTF kernel")):
        trace = bench.trace(kind, count, TRACKS, TYPES)
        times = json.loads(subprocess.check_output([bench.build / "tests/bench/time-tracks", "--no-cache", trace]))
        for step, milliseconds in times.items():
            yield at_most(f"{name}, {TRACKS:,} tracks: {step}", milliseconds, PAUSE_MS, "ms")

    # Whatever is quadratic would cost 100 times as much.
    large = bench.trace("cpel", count, TRACKS, TYPES)
    small = bench.trace("cpel", count // 10, TRACKS // 10, TYPES // 10)
    for command, *options in COMMANDS:
        slow, quick = bench.medians(*(bench.command(command, *options, trace) for trace in (large, small)))
        yield within(f"CPEL, {TRACKS:,} tracks: {' '.join([command, *options])}", slow, "a tenth of it", quick, 20)
    yield from frame_rows(bench, f"CPEL, {TRACKS:,} tracks", large, ["events", "lanes"])
