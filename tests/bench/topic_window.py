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
from bench.table import Row, events, seconds, within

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


def start_rows(bench: Bench, timer: str, name: str, command: Command) -> Iterator[Row]:
    """The first picture may be the loading page. The complete one has the spans too."""
    empty_window = [bench.build / "tests/bench/empty-window"]
    rounds = [(watch(timer, command), watch(timer, empty_window)) for _ in range(bench.runs)]
    first, complete, empty = (statistics.median(run[side][key] for run in rounds) / 1000
                              for side, key in ((0, "window_ms"), (0, "open_ms"), (1, "open_ms")))
    yield Row(f"{name}: first picture", seconds(first))
    yield within(f"{name}: complete picture", complete, "an empty window", empty, 3)


def measure(bench: Bench) -> Iterator[Row]:
    timer = find_timer()
    if timer is None:
        return

    def window(count: int) -> Command:
        return [bench.tracelane, "--no-cache", bench.trace("cpel", count)]

    medium, large, small = bench.scaled(10_000_000), bench.scaled(100_000_000), 30_000
    yield from start_rows(bench, timer, f"Window, {events(medium)} events", window(medium))

    slow, quick = (statistics.median(watch(timer, window(count), ZOOM_KEYS)["key_done_ms"]) / 1000
                   for count in (large, small))
    yield within(f"Window: zoom key to picture at {events(large)} events", slow, f"at {events(small)}", quick, 1.5)
