"""Prints "N passed, N failed" for a log of `meson test`, counting the cases inside each program."""
import json
import re
import sys
from pathlib import Path

CHECK_TOTALS = re.compile(r"Checks: (\d+), Failures: (\d+), Errors: (\d+)")
UNITTEST_TOTALS = re.compile(r"^Ran (\d+) tests? in .*\n\n(.*)", re.MULTILINE)


def count_cases(output: str) -> tuple[int, int, int]:
    """How many cases a program had, and how many of them failed and were skipped."""
    if check := CHECK_TOTALS.search(output):
        return int(check[1]), int(check[2]) + int(check[3]), 0
    if unittest := UNITTEST_TOTALS.search(output):
        counts = {name: int(count) for name, count in re.findall(r"(\w+)=(\d+)", unittest[2])}
        return int(unittest[1]), counts.get("failures", 0) + counts.get("errors", 0), counts.get("skipped", 0)
    return 1, 0, 0


def main() -> int:
    log = Path(sys.argv[1])
    passed = failed = skipped = 0
    for line in log.read_text().splitlines() if log.exists() else []:
        program = json.loads(line)
        cases, failures, skips = count_cases(program.get("stdout", "") + program.get("stderr", ""))
        if program["result"] == "SKIP":
            skips = cases
        elif program["result"] != "OK":
            failures = max(failures, 1)
        passed += max(cases - failures - skips, 0)
        failed += failures
        skipped += skips
    if skipped:
        print(f"{skipped} skipped")
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
