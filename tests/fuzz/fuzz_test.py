import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from kernels import program


def fuzz(*arguments, **variables):
    command = [sys.executable, "-B", Path(__file__).with_name("fuzz.py"), *arguments]
    environment = os.environ | variables
    return subprocess.run(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )


class Fuzzer(unittest.TestCase):
    def test_generated_kernels_agree_with_the_host_on_every_device(self):
        result = fuzz("--seed", "1", "--count", "120")
        print(result.stdout)
        self.assertEqual(result.returncode, 0)
        self.assertRegex(result.stdout, r"(?m)^\S+: 120 of 120 kernels pass$")

    def test_they_agree_with_it_on_check_too_and_are_clean(self):
        result = fuzz("--seed", "1", "--count", "120", "--targets", "check", LANEWISE_DEVICE="check")
        self.assertEqual(result.returncode, 0, result.stdout)
        self.assertIn("check: 120 of 120 kernels pass", result.stdout)

    def test_a_device_that_differs_from_the_host_is_reported_with_its_seed(self):
        honest = "v.words[id * 4] += "
        on_a_device = " + ".join(f"target::has(target::Feature::{name})" for name in ("cpu", "ptx", "wgsl"))
        source = "#include <lanewise/target.hpp>\n" + program([1]).replace(honest, f"{honest}{on_a_device} + ")
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "wrong.cpp").write_text(source)
            result = fuzz("--source", Path(folder, "wrong.cpp"))
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stdout, r"seed 1 on \S+: words\[0\] is 0x\w+, and 0x\w+ on the host")
