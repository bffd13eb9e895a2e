"""Lists the test cases that the last ctest run skipped. ctest itself shows only wholly skipped executables."""

import re
import sys
from collections import Counter
from pathlib import Path

TEST_START = re.compile(r"^\d+/\d+ Testing: (.+)$", re.MULTILINE)
CATCH2_SKIP = re.compile(r": SKIPPED:\n(?:explicitly with messages?:\n)?((?:.+\n)*)")
UNITTEST_SKIP = re.compile(r"\.\.\. skipped (['\"].*)$", re.MULTILINE)


def reasons(output: str) -> list[str]:
    """One reason for each skip in the output of one test program."""
    found = CATCH2_SKIP.findall(output) + [quoted[1:-1] for quoted in UNITTEST_SKIP.findall(output)]
    return [" ".join(reason.split()) or "no reason given" for reason in found]


def main() -> None:
    log = Path(sys.argv[1], "Testing/Temporary/LastTest.log")
    parts = TEST_START.split(log.read_text(errors="replace")) if log.exists() else []
    for name, output in zip(parts[1::2], parts[2::2], strict=True):
        for reason, count in Counter(reasons(output)).items():
            print(f"skipped: {count} in {name}: {reason}")


if __name__ == "__main__":
    main()
