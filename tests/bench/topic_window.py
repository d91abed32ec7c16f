"""The window, timed from outside by its pixels. It needs the program screen-timer, on PATH or in ../shared."""
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Iterator

from bench.harness import Bench, Command
from bench.table import Row, events, within

ZOOM_KEYS = "wwwwwwww"
SHARED_TOOLS = Path(__file__).resolve().parents[3] / "shared/tools"


def watch(timer: str, command: Command, keys: str = "") -> Any:
    """In a fresh home for its state, so that the window does not start where the last run ended."""
    with tempfile.TemporaryDirectory() as state:
        environment = {**os.environ, "XDG_DATA_HOME": state, "GSETTINGS_BACKEND": "memory"}
        return json.loads(subprocess.check_output([timer, f"--keys={keys}", "--", *command], env=environment))


def find_timer() -> str | None:
    timer = shutil.which("screen-timer") or shutil.which("screen-timer", path=SHARED_TOOLS)
    if timer is None:
        print("bench: there is no screen-timer, so the window is not timed", file=sys.stderr)
    return timer


def measure(bench: Bench) -> Iterator[Row]:
    timer = find_timer()
    if timer is None:
        return

    def window(count: int) -> Command:
        return [bench.tracelane, "--no-cache", bench.trace("cpel", count)]

    medium, large, small = bench.scaled(10_000_000), bench.scaled(100_000_000), 30_000
    starts = [[watch(timer, command)["open_ms"] / 1000 for command in
               (window(medium), [bench.build / "tests/bench/empty-window"])] for _ in range(bench.runs)]
    ours, empty = (statistics.median(times) for times in zip(*starts))
    yield within(f"Window: complete picture of {events(medium)} events", ours, "an empty window", empty, 3)

    slow, quick = (statistics.median(watch(timer, window(count), ZOOM_KEYS)["key_done_ms"]) / 1000
                   for count in (large, small))
    yield within(f"Window: zoom key to picture at {events(large)} events", slow, f"at {events(small)}", quick, 1.5)
