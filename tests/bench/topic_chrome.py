"""Chrome JSON in PyTorch's style: loading it, its spans, a search, and a file of 5 GB in little memory."""
import statistics
from typing import Iterator

from bench.harness import Bench
from bench.table import Row, events, faster, within
from bench.topic_cache import clear_cache, open_seconds

WORDS = {"float": "many events have", "bfloat16": "no event or span has"}


def measure(bench: Bench) -> Iterator[Row]:
    tenth, count = bench.scaled(2_000_000), bench.scaled(20_000_000)
    small, large = bench.trace("chrome", tenth, tracks=16), bench.trace("chrome", count, tracks=16)
    name = f"Chrome JSON, {events(tenth)} events"
    md5sum, info, spans, *searches = bench.medians(
        ["md5sum", small], bench.command("info", small), bench.command("stats", "--by=span", small),
        *(bench.command("info", f"--filter={word}", small) for word in WORDS))
    yield faster(f"{name}: info", info, "md5sum", md5sum, at_least=2)
    yield faster(f"{name}: stats --by=span", spans, "md5sum", md5sum)
    for (word, where), search in zip(WORDS.items(), searches):
        yield within(f"{name}: info with a search for {word}, which {where}", search, "info", info, 3)

    name = f"Chrome JSON, {events(count)} events"
    longer, = bench.medians(bench.command("info", large))
    yield within(f"{name}: info --no-cache", longer, f"{events(tenth)} events", info, 13)
    yield from bench.memory_rows(name, large)
    clear_cache(bench)
    first = open_seconds(bench, large, "stored")
    again = statistics.median(open_seconds(bench, large, "reused") for _ in range(bench.runs))
    clear_cache(bench)
    yield within(f"{name} in 512 MB: first open (one run)", first, f"{events(tenth)} events", info, 13)
    yield faster(f"{name} in 512 MB: open again", again, "the first open", first, at_least=10)
