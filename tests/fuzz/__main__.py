"""Runs fuzz targets under libFuzzer, one after the other. `./dev fuzz` prepares the build folder."""
import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from fuzz import seeds

LIMITS = ["-timeout=20", "-malloc_limit_mb=256", "-rss_limit_mb=2048", "-max_len=65536"]
SHARED_MEMORY = "/dev/shm"


def run(build: Path, target: str, arguments: list[str], log: Path | None = None) -> bool:
    # Each input is written to files, which is far quicker in memory.
    parent = SHARED_MEMORY if os.access(SHARED_MEMORY, os.W_OK) else None
    with tempfile.TemporaryDirectory(dir=parent) as folder, open(log or os.devnull, "w") as output:
        environment = {**os.environ, "TL_FUZZ_TARGET": target, "TL_FUZZ_FOLDER": folder,
                       "XDG_CACHE_HOME": folder}
        return subprocess.run([str(build / "tests/fuzz/libfuzzer"), *LIMITS, *arguments], env=environment,
                              stderr=output if log else None).returncode == 0


def fuzz(build: Path, target: str, seconds: int) -> bool:
    home = build / "fuzz" / target
    seeds.write(build, target, home / "corpus")
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    passed = run(build, target, [f"-max_total_time={seconds}", "-print_final_stats=1", "-entropic=0",
                                 "-print_funcs=0",
                                 f"-artifact_prefix={home}/", str(home / "corpus")], home / "log")
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    runs = re.search(rb"number_of_executed_units: (\d+)", (home / "log").read_bytes())
    verdict = "no fault" if passed else f"FAULT, see {home / 'log'}"
    print(f"{target}: {int(runs[1]) if runs else 0:,} inputs, {used:.0f} s of CPU, {verdict}", flush=True)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--seconds", type=int, default=60, help="for each target (60)")
    parser.add_argument("--input", type=Path, help="run the targets on this one input")
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="all, if none is named")
    options = parser.parse_intermixed_args()
    build = options.build.resolve()
    known = seeds.targets(build)
    if not set(options.targets) <= set(known):
        parser.error(f"the targets are {', '.join(known)}")
    results = [run(build, target, [str(options.input.resolve())]) if options.input
               else fuzz(build, target, options.seconds) for target in options.targets or known]
    return 0 if all(results) else 1


sys.exit(main())
