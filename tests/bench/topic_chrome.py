"""Chrome JSON: loading it, its spans, a search, V8's samples, and a file of 5 GB in little memory."""
import json
import random
import statistics
from functools import partial
from pathlib import Path
from typing import Iterator

from bench.harness import Bench
from bench.table import Row, events, faster, within
from bench.topic_cache import clear_cache, open_seconds

WORDS = {"float": "many events have", "bfloat16": "no event or span has"}


def write_v8_profile(count: int, path: Path) -> None:
    """Chunks of 100 samples, as V8 writes them. Each has a new node."""
    rng = random.Random(1)
    event = '{"ph":"P","id":"0x1","pid":1,"tid":%d,"ts":%d,"name":"%s","args":{"data":%s}},\n'
    with path.open("w") as file:
        file.write("[" + event % (1, 0, "Profile", "{}"))
        for number in range(1, count // 100 + 1):
            frame = {"functionName": f"f{number % 999}", "url": "file:///app.js", "lineNumber": number % 999}
            node = {"callFrame": frame, "id": number, "parent": number // 2}
            samples = rng.choices(range(max(number - 20, 1), number + 1), k=100)
            data = {"cpuProfile": {"nodes": [node], "samples": samples}, "lines": [7] * 100, "timeDeltas": [130] * 100}
            file.write(event % (2, 13_000 * number, "ProfileChunk", json.dumps(data, separators=(",", ":"))))


def sample_rows(bench: Bench) -> Iterator[Row]:
    for count in (bench.scaled(1_000_000), bench.scaled(10_000_000)):
        trace = bench.cached(f"{count}.v8", partial(write_v8_profile, count))
        md5sum, info, symbols = bench.medians(["md5sum", trace], bench.command("info", trace),
                                              bench.command("stats", "--by=symbol", trace))
        yield faster(f"Chrome JSON, {events(count)} samples of V8: info", info, "md5sum", md5sum)
        yield faster(f"Chrome JSON, {events(count)} samples of V8: stats --by=symbol", symbols, "md5sum", md5sum)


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
    yield from sample_rows(bench)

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
