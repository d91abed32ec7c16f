"""What the topics share: traces, timing and memory."""
import json
import re
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterator, Sequence

from bench.table import Row, at_most

Command = Sequence[str | Path]
BYTES_PER_EVENT = 16


def run_seconds(command: Command) -> float:
    """Wall time, with the output thrown away. Standard error is shown only on failure."""
    start = time.perf_counter()
    result = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    elapsed = time.perf_counter() - start
    if result.returncode != 0:
        sys.stderr.buffer.write(result.stderr)
    result.check_returncode()
    return elapsed


def anonymous_bytes(pid: int) -> int:
    status = Path(f"/proc/{pid}/status").read_text()
    return 1024 * sum(map(int, re.findall(r"^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)", status, re.MULTILINE)))


def peak_anonymous_bytes(command: Command, pause: float = 0) -> int:
    """The most memory that a command holds besides mapped files. The kernel keeps no peak of this, so it is
    sampled, by default without pause."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, anonymous_bytes(process.pid))
            if pause:
                time.sleep(pause)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return peak


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@dataclass(frozen=True)
class Bench:
    build: Path
    cache: Path
    runs: int
    scale: float

    @property
    def tracelane(self) -> Path:
        return self.build / "src/cli/tracelane"

    def scaled(self, events: int) -> int:
        return max(round(events * self.scale), 1)

    def cached(self, name: str, make: Callable[[Path], object]) -> Path:
        """A file or folder that `make` writes once. An interrupted one is never used."""
        path = self.cache / name
        if not path.exists():
            print(f"bench: making {path}", file=sys.stderr)
            self.cache.mkdir(parents=True, exist_ok=True)
            unfinished = self.cache / f"{name}.unfinished"
            remove(unfinished)
            make(unfinished)
            unfinished.rename(path)
        return path

    def trace(self, kind: str, events: int, tracks: int = 50, types: int = 36) -> Path:
        """A trace from make-trace."""
        program = self.build / "tests/writers/make-trace"
        recipe = [f"--events={events}", f"--tracks={tracks}", f"--types={types}"]
        return self.cached(f"{events}-{tracks}-{types}.{kind}",
                           lambda path: run_seconds([program, kind, path, *recipe]))

    def command(self, subcommand: str, *arguments: str | Path) -> Command:
        return [self.tracelane, subcommand, "--no-cache", *arguments]

    def medians(self, *commands: Command) -> list[float]:
        """Seconds for each command. They take turns, so that a busy moment costs all alike."""
        for command in commands:
            run_seconds(command)
        rounds = [[run_seconds(command) for command in commands] for _ in range(self.runs)]
        return [statistics.median(times) for times in zip(*rounds)]

    def info(self, trace: Path) -> Any:
        return json.loads(subprocess.check_output(self.command("info", "--format=json", trace)))

    def memory_rows(self, name: str, trace: Path) -> Iterator[Row]:
        """Bytes an event: by the program's own count, and for the whole process as seen from outside."""
        info = self.info(trace)
        peak = max(peak_anonymous_bytes(self.command("info", trace)) for _ in range(self.runs))
        for measure, size in (("index", info["index_bytes"]), ("peak anonymous memory", peak)):
            yield at_most(f"{name}: {measure} per event", size / info["events"], BYTES_PER_EVENT, "B")
