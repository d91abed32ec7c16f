"""Checks that includes flow one way through src/, and that GTK stays in src/app/."""
import re
from pathlib import Path
from typing import Iterator

LAYERS = ["base", "model", "symbols", "formats", "analysis", "view", "export", "cli", "app"]
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')


def objection(source: Path, header: Path) -> str | None:
    """`source` is relative to src/."""
    layer, target = source.parts[0], header.parts[0]
    if layer not in LAYERS:
        return f"{layer} is not one of the layers"
    if target == "..":
        return "includes are written from src/"
    if target in ("gtk", "gdk") and layer != "app":
        return "GTK belongs in src/app/"
    if target in LAYERS and LAYERS.index(target) > LAYERS.index(layer):
        return f"{layer} may not include {target}"
    if target == "formats" and len(header.parts) > 2 and layer != "formats":
        return "only src/formats/ knows single formats"
    return None


def problems(path: Path, text: str) -> Iterator[str]:
    """`path` is relative to the project's root."""
    if path.parts[0] != "src":
        return
    for number, line in enumerate(text.splitlines(), 1):
        include = INCLUDE.match(line)
        if include and (reason := objection(path.relative_to("src"), Path(include[1]))):
            yield f"{path}:{number}: {include[1]}: {reason}"
