"""compare_cached.py TRACELANE CORPUS: every case must read the same from a cached index as from a fresh one."""
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

# The second count of spans reads what the first one kept, and the last three read the scheduling and the load.
COMMANDS = [["dump", "--format=jsonl"], ["stats", "--by=span"], ["stats", "--by=span"],
            ["stats", "--by=track", "--group=cpu"], ["highlights"], ["highlights"], ["stats", "--by=thread"],
            ["query", "SELECT * FROM states"]]
UNREADABLE = 1


class Case:
    def __init__(self, program: Path, folder: Path, home: str) -> None:
        description = json.loads((folder / "case.json").read_text())
        self.program, self.folder = program, folder
        self.arguments = [*description.get("args", []), description["input"]]
        self.environment = {**os.environ, "HOME": home, "XDG_CACHE_HOME": home, "TRACELANE_CACHE_THRESHOLD": "0"}

    def run(self, *command: str) -> tuple[int, bytes, bytes]:
        result = subprocess.run([str(self.program), *command, *self.arguments], cwd=self.folder,
                                env=self.environment, capture_output=True, timeout=300)
        return result.returncode, result.stdout, result.stderr

    def info(self, *options: str) -> tuple[str | None, Any]:
        """How the cache was used, and all else. The size of an index depends on which worker took which job."""
        status, output, errors = self.run("info", "--format=json", *options)
        if status == UNREADABLE:
            return None, errors
        summary = json.loads(output)
        del summary["index_bytes"], summary["traces"][0]["index_bytes"]
        return summary["traces"][0].pop("cache"), (status, summary, errors)

    def problem(self) -> str | None:
        use, fresh = self.info("--no-cache")
        for expected in ("stored", "reused") if use else (None,):
            if (found := self.info()) != (expected, fresh):
                return f"info differs, or the index was {found[0]} and not {expected}"
        for command in COMMANDS if use else []:
            if self.run(*command) != self.run(*command, "--no-cache"):
                return f"{' '.join(command)} differs"
        return None


def main() -> int:
    program, corpus = (Path(argument).resolve() for argument in sys.argv[1:])
    folders = sorted(path.parent for path in corpus.rglob("case.json"))
    failed = 0
    for folder in folders:
        with tempfile.TemporaryDirectory() as home:
            if problem := Case(program, folder, home).problem():
                failed += 1
                print(f"FAIL {folder.relative_to(corpus)}: {problem}", flush=True)
    print(f"cached against fresh: {len(folders) - failed} passed, {failed} failed")
    return 1 if failed or not folders else 0


if __name__ == "__main__":
    sys.exit(main())
