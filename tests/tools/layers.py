"""Checks that includes flow one way through the folders of src/, and that GTK stays in src/app/."""
import re
from pathlib import Path
from typing import Iterator

# A folder includes only itself and those on earlier lines. Folders on one line know nothing of each other.
LAYERS = [
    "base",
    "model/record",
    "model/index",
    "model",
    "model/cache",
    "model/load",
    "symbols",
    "formats/common",
    "formats/linux",
    "formats/chrome formats/cpel formats/elog",
    "formats/perf/records",
    "formats/perf/producers",
    "formats/perf/header",
    "formats/perf/indexing formats/perf/decoding formats/perf/roles",
    "formats/perf/loading",
    "formats/perf/following",
    "formats/perf",
    "formats/ftrace",
    "formats/ctf/fields",
    "formats/ctf/schema",
    "formats/ctf/packets formats/ctf/metadata/tsdl formats/ctf/metadata/json",
    "formats/ctf/drafts",
    "formats/ctf/metadata formats/ctf/source",
    "formats/ctf/roles formats/ctf/recovery",
    "formats/ctf/producers",
    "formats/ctf/indexing",
    "formats/ctf/loading",
    "formats/ctf/following",
    "formats/ctf",
    "formats",
    "analysis",
    "analysis/filter analysis/lanes analysis/profile",
    "analysis/spans",
    "analysis/sched",
    "analysis/load analysis/stacks",
    "analysis/stats",
    "analysis/results",
    "analysis/sources",
    "analysis/diff",
    "analysis/highlights",
    "query",
    "view",
    "view/file",
    "scene",
    "scene/rows",
    "paint",
    "paint/rows",
    "export record",
    "open",
    "cli app/session",
    "app/desktop app/widgets",
    "app/bars app/canvas app/dialogs app/pages app/sidebar app/start",
    "app/pages/profile app/pages/query",
    "app/pages/compare",
    "app/window",
    "app/actions",
    "app",
]
RANKS = {folder: rank for rank, line in enumerate(LAYERS) for folder in line.split()}
SHARED_BY_FORMATS = ("common", "linux")
ROW_KIND = re.compile(r"\bTL_ROW_[A-Z_]+")
# Besides each kind's own two files: the list of kinds, and the layout, which adds the rows of tracks itself.
MAY_NAME_ROW_KINDS = ("src/scene/rows/", "src/paint/rows/", "src/view/row-kinds.h", "src/scene/rows.c")
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')


def format_of(folder: str) -> str | None:
    """The single format that a folder of src/ belongs to, if any."""
    parts = folder.split("/")
    return parts[1] if parts[0] == "formats" and len(parts) > 1 and parts[1] not in SHARED_BY_FORMATS else None


def objection(source: Path, header: Path) -> str | None:
    """`source` is relative to src/."""
    folder, target = str(source.parent), str(header.parent)
    top, target_top = source.parts[0], header.parts[0]
    if folder not in RANKS:
        return f"{folder} is not one of the layers"
    if target_top == "..":
        return "includes are written from src/"
    if target_top in ("gtk", "gdk") and (top != "app" or folder == "app/session"):
        return "GTK belongs in src/app/, outside session/"
    if target not in RANKS or target == folder:
        return None
    if RANKS[target] >= RANKS[folder] or target == "cli":
        return f"{folder} may not include {target}"
    if target_top == "formats" and target != "formats" and top != "formats":
        return "only src/formats/ knows single formats"
    if format_of(folder) and format_of(target) not in (None, format_of(folder)):
        return "one format knows nothing of another"
    if folder == "formats" and format_of(target) and len(header.parts) > 3:
        return "a format's subfolders are its own"
    return None


def problems(path: Path, text: str) -> Iterator[str]:
    """`path` is relative to the project's root."""
    if path.parts[0] != "src":
        return
    for number, line in enumerate(text.splitlines(), 1):
        if (kind := ROW_KIND.search(line)) and not str(path).startswith(MAY_NAME_ROW_KINDS):
            yield f"{path}:{number}: {kind[0]}: ask the row's TlRowClass or TlRowPainter instead"
        include = INCLUDE.match(line)
        if include and (reason := objection(path.relative_to("src"), Path(include[1]))):
            yield f"{path}:{number}: {include[1]}: {reason}"
