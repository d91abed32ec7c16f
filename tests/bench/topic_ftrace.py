"""Loading and printing trace.dat, beside `trace-cmd report`."""
from typing import Iterator

from bench.harness import Bench, run_seconds
from bench.table import Row, events, faster


def measure(bench: Bench) -> Iterator[Row]:
    for count in (bench.scaled(1_000_000), bench.scaled(10_000_000)):
        name = f"trace.dat, {events(count)} events"
        trace = bench.trace("ftrace", count)
        compressed = bench.cached(f"{trace.name}-zstd", lambda path: run_seconds(
            ["trace-cmd", "convert", "-i", trace, "-o", path, "--file-version", "7", "--compression", "zstd"]))
        info, dump, compressed_info = bench.medians(
            bench.command("info", trace), bench.command("dump", trace), bench.command("info", compressed))
        report = run_seconds(["trace-cmd", "report", "-i", trace])  # once, since it takes so long
        yield faster(f"{name}: info", info, "trace-cmd report", report, at_least=30)
        yield faster(f"{name}: dump", dump, "trace-cmd report", report, at_least=8)
        yield faster(f"{name}, zstd: info", compressed_info, "trace-cmd report, not compressed", report, at_least=10)
    yield from bench.memory_rows(name, trace)
