"""Runs lanewise-cc under ccache, where `./dev` has set that up, so that a run on an unchanged compiler is short."""

import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LANEWISE_BUILD", ROOT / "build")).resolve()


def compile_object(source, flags, output):
    """It runs in the source's folder, whose name may differ from run to run."""
    launcher = ["ccache"] if "CCACHE_DIR" in os.environ and shutil.which("ccache") else []
    command = [*launcher, BUILD / "bin/lanewise-cc", "-std=c++23", "-O0", "-w", *flags]
    command += [f"-I{ROOT}/include", f"-I{ROOT}/tests", "-c", source.name, "-o", output.resolve()]
    environment = os.environ | {"CCACHE_COMPILERTYPE": "clang", "CCACHE_BASEDIR": ""}
    return subprocess.run(
        command, cwd=source.parent, env=environment, stderr=subprocess.PIPE, text=True, errors="replace", check=False
    )
