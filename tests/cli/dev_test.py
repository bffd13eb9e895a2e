import sys
from pathlib import Path

from harness import ROOT, CommandTest

# Stands in for `micromamba create --yes --quiet --prefix FOLDER --file FILE`.
FAKE_MANAGER = """#!/bin/sh
echo call >>"$HOME/calls"
mkdir -p "$5" && touch "$5/$STATUS" && sleep 0.2
exit "$STATUS"
"""
CTEST_LOG = """1/3 Testing: formats
a_test.cpp:9: SKIPPED:
explicitly with message:
  no shared test
  material at "../shared"

a_test.cpp:12: SKIPPED:
explicitly with message:
  no shared test material at "../shared"

test cases: 5 | 3 passed | 2 skipped
2/3 Testing: runtime
All tests passed
3/3 Testing: cli
test_a (usage_test.Usage.test_a) ... skipped 'no GPU'
"""


class Environments(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("bin/micromamba", FAKE_MANAGER).chmod(0o755)
        self.write("tools.yml", "one")
        self.environment["PATH"] = f"{self.folder}/bin:{self.environment['PATH']}"
        self.command = ("bash", "-c", 'source "$0" && environment tools tools.yml', ROOT / "scripts/environment.sh")

    def calls(self):
        return len((self.folder / "calls").read_text().split())

    def test_a_half_made_environment_is_made_again_from_nothing(self):
        self.assertEqual(self.execute(*self.command, STATUS="3", status=1).stdout, "")
        prefix = Path(self.execute(*self.command, STATUS="0").stdout.strip())
        self.assertEqual({file.name for file in prefix.iterdir()}, {"0", ".whole"})

    def test_runs_that_overlap_make_it_once_and_a_changed_file_makes_another(self):
        processes = [self.start(*self.command, STATUS="0") for _ in range(3)]
        (prefix,) = {process.communicate()[0] for process in processes}
        self.assertEqual(self.calls(), 1)
        self.write("tools.yml", "two")
        self.assertNotEqual(self.execute(*self.command, STATUS="0").stdout, prefix)
        self.assertEqual(self.calls(), 2)


class Skips(CommandTest):
    def test_skips_inside_passing_programs_are_listed(self):
        self.write("Testing/Temporary/LastTest.log", CTEST_LOG)
        self.assertEqual(
            self.execute(sys.executable, ROOT / "scripts/skipped_tests.py", ".").stdout,
            'skipped: 2 in formats: no shared test material at "../shared"\nskipped: 1 in cli: no GPU\n',
        )
