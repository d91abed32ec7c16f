"""The rows of the result table."""
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    measure: str
    ours: str
    peer: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None


def seconds(value: float) -> str:
    return f"{value:.2f} s" if value >= 1 else f"{value * 1000:.1f} ms"


def events(count: int) -> str:
    return f"{count // 1_000_000}M" if count % 1_000_000 == 0 else f"{count:,}"


def faster(measure: str, ours: float, peer_name: str, peer: float, at_least: float | None = None) -> Row:
    """Two times in seconds, where ours should be the shorter by a factor."""
    target, met = ("", None) if at_least is None else (f">= {at_least:g}x", peer / ours >= at_least)
    return Row(measure, seconds(ours), f"{peer_name} {seconds(peer)}", f"{peer / ours:.2f}x", target, met)


def within(measure: str, ours: float, peer_name: str, peer: float, factor: float) -> Row:
    """Two times in seconds, where ours may be the longer by a factor."""
    return Row(measure, seconds(ours), f"{peer_name} {seconds(peer)}", f"{ours / peer:.2f}x as long",
               f"<= {factor:g}x", ours / peer <= factor)


def at_most(measure: str, ours: float, limit: float, unit: str) -> Row:
    return Row(measure, f"{ours:.1f} {unit}", target=f"<= {limit:g} {unit}", met=ours <= limit)


def format_table(rows: list[Row]) -> str:
    verdicts = {True: "met", False: "MISSED", None: ""}
    lines = [["measure", "ours", "peer", "ratio", "target", "result"]]
    lines += [[row.measure, row.ours, row.peer, row.ratio, row.target, verdicts[row.met]] for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)
