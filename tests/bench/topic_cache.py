"""Large traces: opening them in little memory, opening them again, and how the time grows."""
import json
import resource
import statistics
import subprocess
import time
from pathlib import Path
from typing import Iterator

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
    info, *times = bench.medians([bench.tracelane, "info", trace],
                                 *([bench.tracelane, *words, "--from=10ms", "--to=11ms", trace]
                                   for words in commands.values()))
    for name, elapsed in zip(commands, times):
        yield within(f"{title}, open again: {name} over 1 ms", elapsed, "info", info, 3)


def measure(bench: Bench) -> Iterator[Row]:
    tenth, count = bench.scaled(10_000_000), bench.scaled(100_000_000)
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
