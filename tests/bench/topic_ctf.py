"""Loading and printing CTF: a real LTTng-UST recording, and a kernel-style trace from make-trace."""
from typing import Iterator

from bench import lttng
from bench.harness import Bench
from bench.table import Row, events, faster


def measure(bench: Bench) -> Iterator[Row]:
    count = bench.scaled(10_000_000)
    traces = {
        "LTTng-UST": bench.cached(f"{count}.lttng-ust", lambda path: lttng.record(path, count)),
        "kernel-style CTF": bench.trace("ctf-kernel", count, tracks=200),
    }
    for kind, trace in traces.items():
        name = f"{kind}, {events(count)} events"
        info, dummy = bench.medians(bench.command("info", trace), ["babeltrace2", "-o", "dummy", trace])
        yield faster(f"{name}: info", info, "babeltrace2 -o dummy", dummy, at_least=50)
        yield from bench.memory_rows(name, trace)
        dump, text = bench.medians(bench.command("dump", trace), ["babeltrace2", trace])
        yield faster(f"{name}: dump as text", dump, "babeltrace2", text, at_least=8)
