"""100,000 tracks and 10,000 event types: the commands, and what holds up the window's thread."""
import json
import subprocess
from typing import Iterator

from bench.harness import Bench
from bench.table import Row, at_most, within
from bench.topic_paint import frame_rows
from bench.topic_window import PAUSE_MS, pause_rows

TRACKS, TYPES = 100_000, 10_000
STEPS = {"opening": "", "zooming": "w w s", "hiding idle tracks": "Control_L+h Control_L+h",
         "folding all processes": "Control_L+bracketleft Control_L+z", "statistics of tracks": "Alt_L+3 Alt_L+r"}
COMMANDS = [["info"], ["stats", "--by=type"], ["stats", "--by=track"], ["stats", "--by=span"],
            ["info", "--filter=track ~ 7"]]


def measure(bench: Bench) -> Iterator[Row]:
    count = bench.scaled(3_000_000)
    for kind, name in (("cpel", "CPEL"), ("ctf-kernel", "CTF kernel")):
        trace = bench.trace(kind, count, TRACKS, TYPES)
        times = json.loads(subprocess.check_output([bench.build / "tests/bench/time-tracks", "--no-cache", trace]))
        for step, milliseconds in times.items():
            yield at_most(f"{name}, {TRACKS:,} tracks: {step}", milliseconds, PAUSE_MS, "ms")
        yield from pause_rows(bench, f"{name}, {TRACKS:,} tracks", trace, STEPS)

    # Whatever is quadratic would cost 100 times as much.
    large = bench.trace("cpel", count, TRACKS, TYPES)
    small = bench.trace("cpel", count // 10, TRACKS // 10, TYPES // 10)
    for command, *options in COMMANDS:
        slow, quick = bench.medians(*(bench.command(command, *options, trace) for trace in (large, small)))
        yield within(f"CPEL, {TRACKS:,} tracks: {' '.join([command, *options])}", slow, "a tenth of it", quick, 20)
    yield from frame_rows(bench, f"CPEL, {TRACKS:,} tracks", large, ["events", "lanes"])
