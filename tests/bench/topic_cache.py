"""Large traces: opening them in little memory, opening them again, and how the time grows."""
import json
import os
import resource
import statistics
import subprocess
import time
from pathlib import Path
from typing import Iterator

from bench import lttng
from bench.harness import Bench
from bench.table import Row, events, faster, within

DATA_LIMIT = 512 << 20
FORMATS = {"CPEL": "cpel", "perf.data": "perf", "CTF": "ctf-kernel"}


def limit_data() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (DATA_LIMIT, DATA_LIMIT))


def clear_cache(bench: Bench) -> None:
    subprocess.run([bench.tracelane, "cache", "--clear"], stdout=subprocess.DEVNULL, check=True)


def open_seconds(bench: Bench, trace: Path, cache_use: str) -> float:
    """Wall time of `info`, which must make this use of the cache. Only a cached trace is under the limit."""
    limit = None if cache_use == "none" else limit_data
    start = time.perf_counter()
    output = subprocess.check_output([bench.tracelane, "info", "--format=json", trace], preexec_fn=limit)
    elapsed = time.perf_counter() - start
    if (found := json.loads(output)["traces"][0]["cache"]) != cache_use:
        raise OSError(f"the index of {trace} should be {cache_use}, but is {found}")
    return elapsed


def time_round(bench: Bench, small: Path, large: Path) -> tuple[float, float, float]:
    clear_cache(bench)
    shorter, first = open_seconds(bench, small, "none"), open_seconds(bench, large, "stored")
    return shorter, first, open_seconds(bench, large, "reused")


def range_rows(bench: Bench, trace: Path, title: str) -> Iterator[Row]:
    """Once the analyses are kept, a command over a millisecond should cost little more than opening does."""
    commands = {"stats --by=thread": ["stats", "--by=thread"], "critical-path": ["critical-path", "--tid=1200"],
                "highlights": ["highlights"], "export": ["export", "--format=chrome", "-o", "-"],
                "query of states": ["query", "SELECT count(*) FROM states"]}
    lines: list[list[str | Path]] = [[bench.tracelane, *words, "--from=10ms", "--to=11ms", trace]
                                     for words in commands.values()]
    info, *times = bench.medians([bench.tracelane, "info", trace], *lines)
    for name, elapsed in zip(commands, times):
        yield within(f"{title}, open again: {name} over 1 ms", elapsed, "info", info, 3)


def span_rows(bench: Bench, title: str, trace: Path, *options: str) -> Iterator[Row]:
    """The spans of a narrow range, when they have to be paired and when they are cached."""
    def run(*arguments: str) -> float:
        start = time.perf_counter()
        subprocess.run([bench.tracelane, *arguments, trace], env={**os.environ, "TRACELANE_CACHE_THRESHOLD": "0"},
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start

    question = ("stats", "--by=span", "--from=10ms", "--to=10.1ms", *options)
    clear_cache(bench)
    run("info")
    first = run(*question)
    info, again = (statistics.median(run(*arguments) for _ in range(bench.runs)) for arguments in (("info",), question))
    clear_cache(bench)
    yield faster(f"{title}: spans of 0.1 ms again", again, "the first time", first, at_least=3)
    yield within(f"{title}: spans of 0.1 ms again", again, "info again", info, 3)


def reopening_rows(bench: Bench, count: int) -> Iterator[Row]:
    yield from span_rows(bench, f"CPEL, {events(count)} events with a rule", bench.trace("cpel", count),
                         "--span=rx-burst,route-add")
    calls = count // 10
    yield from span_rows(bench, f"LTTng-UST functions, {events(calls)} events",
                         bench.cached(f"{calls}-calls.lttng-ust", lambda path: lttng.record(path, calls, calls=True)))


def measure(bench: Bench) -> Iterator[Row]:
    tenth, count = bench.scaled(10_000_000), bench.scaled(100_000_000)
    yield from reopening_rows(bench, tenth)
    yield from reopening_rows(bench, count)
    for name, kind in FORMATS.items():
        small, large = bench.trace(kind, tenth), bench.trace(kind, count)
        rounds = [time_round(bench, small, large) for _ in range(bench.runs + 1)][1:]
        if kind == "ctf-kernel":
            yield from range_rows(bench, large, f"{name}, {events(count)} events")
        clear_cache(bench)
        shorter, first, again = (statistics.median(times) for times in zip(*rounds))
        title = f"{name}, {events(count)} events in 512 MB"
        yield within(f"{title}: first open", first, f"{events(tenth)} events", shorter, 13)
        yield faster(f"{title}: open again", again, "the first open", first, at_least=10)
        shorter, longer = bench.medians(bench.command("info", small), bench.command("info", large))
        yield within(f"{name}, {events(count)} events: info --no-cache", longer, f"{events(tenth)} events", shorter, 13)
