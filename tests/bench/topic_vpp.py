"""Loading and printing CPEL files and VPP event logs."""
from typing import Iterator

from bench.harness import Bench
from bench.table import Row, events, faster, seconds


def measure(bench: Bench) -> Iterator[Row]:
    count = bench.scaled(10_000_000)
    size = events(count)
    cpel, elog = bench.trace("cpel", count), bench.trace("elog", count)

    md5sum, cpel_info, elog_info = bench.medians(
        ["md5sum", cpel], bench.command("info", cpel), bench.command("info", elog))
    yield faster(f"CPEL, {size} events: info", cpel_info, "md5sum", md5sum, at_least=4)
    yield faster(f"elog, {size} events: info", elog_info, "md5sum of the CPEL", md5sum, at_least=1)
    yield from bench.memory_rows(f"CPEL, {size} events", cpel)
    yield from bench.memory_rows(f"elog, {size} events", elog)

    formats = ["text", "jsonl", "csv"]
    times = bench.medians(*(bench.command("dump", f"--format={name}", cpel) for name in formats))
    for name, time in zip(formats, times):
        yield Row(f"CPEL, {size} events: dump as {name}", seconds(time))
