"""Runs the built command as a user would: from a folder with a space in its name, with no environment activated."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LANEWISE_BUILD", ROOT / "build")).resolve()
LANEWISE = BUILD / "bin/lanewise"
SHARED = (ROOT / os.environ.get("LANEWISE_SHARED", "../shared")).resolve()
# Each test has a home of its own, where lavapipe would compile every shader again.
SHADER_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "lanewise/shaders")
DRIVER_VARIABLES = ("CUDA_VISIBLE_DEVICES", "LD_LIBRARY_PATH")


class CommandTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="lanewise test "))).resolve()
        self.cache = self.folder / ".cache/lanewise/run"
        self.environment = {"HOME": str(self.folder), "PATH": "/usr/bin:/bin"}
        SHADER_CACHE.mkdir(parents=True, exist_ok=True)
        self.environment["MESA_SHADER_CACHE_DIR"] = str(SHADER_CACHE)
        self.environment |= {name: os.environ[name] for name in DRIVER_VARIABLES if name in os.environ}

    def write(self, name, contents):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(contents)
        return file

    def start(self, *command, stdout=subprocess.PIPE, **variables):
        return subprocess.Popen(
            command,
            cwd=self.folder,
            env=self.environment | variables,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
        )

    def execute(self, *command, status=0, **options):
        """Fails the test unless the command exits with `status`."""
        with self.start(*command, **options) as process:
            output, errors = process.communicate()
        self.assertEqual(process.returncode, status, f"{command}\n{output}\n{errors}")
        return subprocess.CompletedProcess(command, status, output, errors)

    def lanewise(self, *arguments, **options):
        return self.execute(LANEWISE, *arguments, **options)

    def refusal(self, *arguments, status=1, **options):
        """The message of a command that must fail and print no result."""
        result = self.lanewise(*arguments, status=status, **options)
        self.assertEqual(result.stdout, "")
        return result.stderr

    def devices(self):
        """Every device present, or the one that LANEWISE_DEVICE names."""
        listing = self.lanewise("devices", "--device", os.environ.get("LANEWISE_DEVICE", "")).stdout
        names = re.findall(r"^\S+", listing, re.MULTILINE)
        self.assertTrue(names)
        return names

    def shared_files(self, pattern):
        if not SHARED.is_dir():
            self.skipTest(f"no shared test material at {SHARED}; set LANEWISE_SHARED")
        files = sorted(SHARED.glob(pattern))
        self.assertTrue(files, f"nothing in {SHARED} matches {pattern}")
        return files
