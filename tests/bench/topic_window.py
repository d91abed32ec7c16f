"""The window, timed from outside by its pixels and by its answers to pings. See screen_timer.py."""
import os
import statistics
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Iterator

from bench import lttng
from bench.harness import Bench, Command, run_seconds
from bench.screen_timer import Drawing, Screen, Timing, time_pauses, time_window
from bench.table import Row, at_most, events, seconds, within
from bench.topic_cache import clear_cache
from bench.topic_perf import tracepoint_trace

ZOOM_KEYS = "wwwwwwww"
TINY_EVENTS = 3000
PAUSE_MS = 50
NAME_STEPS = {"opening": "", "statistics of spans": "Alt_L+3 Alt_L+s End",
              "the other pages": "Alt_L+2 Alt_L+s Alt_L+1 Alt_L+4 Alt_L+5 Alt_L+6 Alt_L+8"}


@contextmanager
def fresh_state() -> Iterator[dict[str, str]]:
    """An environment in which the window does not start where the last run ended."""
    with tempfile.TemporaryDirectory() as state:
        yield {**os.environ, "XDG_DATA_HOME": state, "GSETTINGS_BACKEND": "memory"}


def watch(command: Command, keys: str = "") -> Timing:
    """On an X server of its own."""
    with fresh_state() as environment:
        return time_window(command, keys, environment)


def start(screen: Screen, command: Command) -> Drawing:
    with fresh_state() as environment:
        return screen.time_start(command, environment)


def complete_seconds(bench: Bench, screen: Screen, command: Command) -> float:
    """The complete picture has the spans, the states and the highlights."""
    return statistics.median(start(screen, command).complete for _ in range(bench.runs))


def window(bench: Bench, trace: Path) -> Command:
    return [bench.tracelane, "--no-cache", trace]


def tiny_window(bench: Bench) -> Command:
    return window(bench, bench.trace("cpel", TINY_EVENTS, tracks=8))


def start_rows(bench: Bench, name: str, command: Command) -> Iterator[Row]:
    """The first picture may be the loading page."""
    rounds = [(watch(command).start, watch(tiny_window(bench)).start) for _ in range(bench.runs)]
    yield Row(f"{name}: first picture", seconds(statistics.median(ours.first for ours, _ in rounds)))
    yield within(f"{name}: complete picture", statistics.median(ours.complete for ours, _ in rounds), "a tiny trace",
                 statistics.median(tiny.complete for _, tiny in rounds), 1.5)


def traces(bench: Bench, count: int) -> Iterator[tuple[str, Path]]:
    yield "CPEL", bench.trace("cpel", count)
    yield "elog", bench.trace("elog", count)
    yield "LTTng-UST", bench.cached(f"{count}.lttng-ust", lambda path: lttng.record(path, count))
    yield "kernel-style CTF", bench.trace("ctf-kernel", count, tracks=200)
    calls, remark = tracepoint_trace(bench, count)
    yield f"perf.data{remark}", calls


def large_rows(bench: Bench, screen: Screen, tiny: float) -> Iterator[Row]:
    count = bench.scaled(100_000_000)
    trace = bench.trace("cpel", count)
    rounds = []
    for _ in range(bench.runs):
        clear_cache(bench)
        info = run_seconds([bench.tracelane, "info", trace])
        clear_cache(bench)
        rounds.append([info, *(start(screen, [bench.tracelane, trace]).complete for _ in ("first", "again"))])
    clear_cache(bench)
    info, first, again = (statistics.median(times) for times in zip(*rounds))
    name = f"Window, CPEL, {events(count)} events: complete picture"
    yield within(f"{name} at the first opening", first, "1.5 times info, plus a tiny trace", 1.5 * info + tiny, 1)
    yield within(f"{name} when opened again", again, "a tiny trace", tiny, 1.5)


def picture_rows(bench: Bench, screen: Screen) -> Iterator[Row]:
    """The first GTK program on an X server also loads the OpenGL driver, and leaves a note for later ones."""
    empty_window = [bench.build / "tests/bench/empty-window"]
    rounds = [[watch(command).start.complete for command in (tiny_window(bench), empty_window)]
              for _ in range(bench.runs)]
    tiny, empty = (statistics.median(times) for times in zip(*rounds))
    yield within("Window, a tiny trace: complete picture on a new X server", tiny, "an empty window", empty, 1.5)
    start(screen, empty_window)
    tiny, empty = (complete_seconds(bench, screen, command) for command in (tiny_window(bench), empty_window))
    yield within("Window, a tiny trace: complete picture on a used X server", tiny, "an empty window", empty, 1.5)

    for count in (bench.scaled(1_000_000), bench.scaled(10_000_000)):
        for name, trace in traces(bench, count):
            yield within(f"Window, {name}, {events(count)} events: complete picture",
                         complete_seconds(bench, screen, window(bench, trace)), "a tiny trace", tiny, 1.5)
    yield from large_rows(bench, screen, tiny)


def pause_rows(bench: Bench, name: str, trace: Path, steps: dict[str, str]) -> Iterator[Row]:
    with fresh_state() as environment:
        pauses = time_pauses(window(bench, trace), steps, environment)
    for step, pause in pauses.items():
        yield at_most(f"Window, {name}: longest pause in {step} (one run)", pause * 1000, PAUSE_MS, "ms")


def measure(bench: Bench) -> Iterator[Row]:
    with ExitStack() as stack:
        yield from picture_rows(bench, Screen(stack, os.environ))

    large, small = bench.scaled(100_000_000), 30_000
    slow, quick = (statistics.median(key.complete for key in watch(window(bench, trace), ZOOM_KEYS).keys)
                   for trace in (bench.trace("cpel", large), bench.trace("cpel", small)))
    yield within(f"Window: zoom key to picture at {events(large)} events", slow, f"at {events(small)}", quick, 1.5)

    for count in (bench.scaled(100_000), bench.scaled(1_000_000)):
        yield from pause_rows(bench, f"{events(count)} span names", bench.trace("cpel-names", 2 * count, tracks=8),
                              NAME_STEPS)
