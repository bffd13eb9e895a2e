"""Programs that `./dev web` builds, in Chromium."""

import re
import unittest

from chromium import find_browser
from harness import ROOT, SHARED
from static_site import SiteTest, build_web

AWAITING = ROOT / "tests/browser/programs/awaiting.cpp"
LATE_ANSWERS = (ROOT / "tests/browser/late_answers.js").read_text()


@unittest.skipUnless(find_browser(), "no Chromium; install it, or set LANEWISE_CHROMIUM")
class Programs(SiteTest):
    @classmethod
    def setUpClass(cls):
        cls.open_site(build_web(AWAITING, "--blocking", *sorted(SHARED.glob("acceptance/runs/*.cpp"))))

    def test_the_acceptance_programs_run_unchanged(self):
        for source in self.shared_files("acceptance/runs/*.cpp"):
            with self.subTest(source.name):
                self.visit(f"{source.stem}.html")
                self.assertEqual(self.wait_for("output.textContent"), "ok\n")

    def run_cases(self, first_script=""):
        self.visit("awaiting.html", first_script)
        self.wait_for("/ended|Error|abort/.test(output.textContent)")
        return self.text("output").splitlines()

    def assert_cases_pass(self, first_script=""):
        expected = [f"{name}: ok" for name in re.findall(r"^Case (\w+)\(", AWAITING.read_text(), re.MULTILINE)]
        expected.insert(expected.index("printing: ok"), "a kernel prints 42")
        self.assertEqual(self.run_cases(first_script), [*expected, "ended"])

    def test_all_works_through_co_await(self):
        self.assert_cases_pass()

    def test_the_order_of_the_browsers_answers_changes_nothing(self):
        for seed in (1, 2):
            with self.subTest(seed=seed):
                self.assert_cases_pass(f"{LATE_ANSWERS}; delayAnswers({seed})")

    def test_with_no_webgpu_opening_a_device_is_an_error(self):
        self.assertRegex(self.run_cases("delete Navigator.prototype.gpu")[0], ": webgpu: this browser has no WebGPU$")
