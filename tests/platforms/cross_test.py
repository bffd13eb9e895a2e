"""Builds the core library for another platform, and runs programs on it under an emulator."""

import os
import shutil
from pathlib import Path

from harness import BUILD, ROOT, CommandTest

# As `./dev cross`, which would also configure the build folder that other tests are using.
BUILDS = """root=$0; source "$root/scripts/environment.sh"; source "$root/scripts/build.sh"; use_tools
libraries=$(cross_environment); build_for "$1" "$libraries" "$build/cross/$1-tests" "$2"; printf %s "$libraries"
"""


class CrossBuild(CommandTest):
    def build(self, platform, emulator):
        """Gives the programs, with no suffix, and the folder of the platform's libraries."""
        if not shutil.which(emulator, path=self.environment["PATH"]):
            self.skipTest(f"{emulator} is not installed")
        sources = [*self.shared_files("acceptance/runs/*.cpp"), ROOT / "tests/platforms/conventions.cpp"]
        built = self.execute("bash", "-ec", BUILDS, ROOT, platform, ";".join(map(str, sources)), **os.environ)
        return [BUILD / f"cross/{platform}-tests/bin" / source.stem for source in sources], Path(built.stdout)

    def check_runs(self, commands):
        for command in commands:
            with self.subTest(command[-1].name):
                self.assertEqual(self.execute(*command, LANEWISE_DEVICE="cpu").stdout, "ok\n")
        for device, cause in (("cuda", "no NVIDIA driver"), ("check", "needs Linux on an x86-64")):
            self.assertIn(cause, self.execute(*commands[-1], status=1, LANEWISE_DEVICE=device).stdout)

    def test_linux_on_arm64(self):
        programs, libraries = self.build("linux-arm64", "qemu-aarch64")
        self.check_runs(
            [("qemu-aarch64", "-L", libraries / "aarch64-conda-linux-gnu/sysroot", each) for each in programs]
        )

    def test_windows(self):
        programs, _ = self.build("windows-x86_64", "wine")
        self.environment |= {"WINEPREFIX": str(self.folder / "wine"), "WINEDEBUG": "-all"}
        # Wine's services would inherit a pipe, and keep it open for seconds after each program.
        (self.folder / "wine").mkdir()
        self.addCleanup(self.execute, "sh", "-c", "wineserver --kill; wineserver --wait")
        self.execute("sh", "-c", "exec >/dev/null 2>&1; wineserver --persistent && wineboot --init")
        folder = self.folder / "Zoë 模型"
        folder.mkdir()
        self.environment["LANG"] = "C.UTF-8"
        self.check_runs([("wine", Path(shutil.copy(each.with_suffix(".exe"), folder))) for each in programs])
