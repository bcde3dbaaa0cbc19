"""Prints how many test cases passed, failed and were skipped, from Meson's testlog.json."""

import json
import re
import sys
from pathlib import Path

# Lines of TAP, or of cmocka's own report. Its closing list repeats names, hence the sets below.
PASSED = re.compile(r"^(?:ok \d+(?!.*# SKIP)|\[ +OK \] ).*", re.MULTILINE)
FAILED = re.compile(r"^(?:not ok \d+(?!.*# SKIP)|\[ +FAILED +\] \w+$).*", re.MULTILINE)
SKIPPED = re.compile(r"^(?:(?:not )?ok \d+.*# SKIP|\[ +SKIPPED \] \w+$).*", re.MULTILINE)


def count(result: str, output: str) -> tuple[int, int, int]:
    """A program that lists no cases is one case, and one that fails has at least one failure."""
    passed = len(PASSED.findall(output))
    failed = len(set(FAILED.findall(output)))
    skipped = len(set(SKIPPED.findall(output)))
    if result == "SKIP":
        return passed, failed, max(skipped, 1)
    if result != "OK":
        return passed, max(failed, 1), skipped
    return passed if passed + failed + skipped else 1, failed, skipped


def main() -> None:
    programs = [json.loads(line) for line in Path(sys.argv[1]).read_text("utf-8").splitlines()]
    if not programs:
        sys.exit("no test ran")
    counts = [count(program["result"], program["stdout"]) for program in programs]
    print(*(sum(column) for column in zip(*counts)))


if __name__ == "__main__":
    main()
