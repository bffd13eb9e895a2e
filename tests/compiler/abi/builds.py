"""Compiles the test's programs for one host. The results are kept until anything that they came from changes."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path

from hosts import flags_for

from harness import BUILD, ROOT

COMPILER = BUILD / "bin/lanewise-cc"
TOOLS = BUILD / "lib/lanewise/tools/bin"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "lanewise/abis")
KEPT_SECONDS = 7 * 24 * 3600
PROGRAMS = Path("tests/compiler/programs")
LAUNCHES = Path("tests/compiler/abi/launches.cpp")
FINDS_HEADERS = """root=$0; source "$root/scripts/environment.sh"; source "$root/scripts/web.sh"
environment abi "$root/scripts/abi-environment.yml"; web_tools
"""


def run(*command, status=0):
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if result.returncode != status:
        raise AssertionError(f"{command} exited with {result.returncode}\n{result.stdout}\n{result.stderr}")
    return result


@cache
def header_folders():
    """Zig's library folder, and Emscripten's."""
    zig, emscripten = run("bash", "-ec", FINDS_HEADERS, ROOT).stdout.splitlines()
    return Path(zig, "lib/zig"), Path(emscripten)


@cache
def digest_of_inputs():
    folders = (ROOT / "include/lanewise", ROOT / PROGRAMS, Path(__file__).parent)
    files = sorted(file for folder in folders for file in folder.rglob("*") if file.is_file())
    digest = hashlib.sha256(repr((header_folders(), TOOLS.resolve())).encode())
    for file in (COMPILER, *files):
        digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()[:16]


def retarget(bitcode, library):
    """Makes a library for this machine of the launches and their images. Clang has already applied the host's ABI."""
    keeps = ("-passes=internalize,globaldce", "-internalize-public-api-list=launch_probe")
    code = run(TOOLS / "opt", "-S", *keeps, bitcode).stdout
    code = re.sub(r"^(target \w+|!llvm\.[\w.]+) = .*", "", code, flags=re.MULTILINE)
    code = re.sub(r' dllimport| "(target|tune)-(cpu|features)"="[^"]*"| "probe-stack"="[^"]*"', "", code)
    library.with_suffix(".ll").write_text(code)
    library.with_suffix(".c").write_text("float _hypotf(float x, float y) { return __builtin_hypotf(x, y); }")
    link(library, library.with_suffix(".ll"), library.with_suffix(".c"))


def link(library, *inputs):
    run(
        TOOLS / "clang",
        "-w",
        "-fPIC",
        "-shared",
        "-fuse-ld=lld",
        "-Wl,--gc-sections,-z,defs",
        *inputs,
        "-lm",
        "-o",
        library,
    )


def build(host, folder):
    flags = [*flags_for(host, *header_folders(), folder), "-std=c++23", "-Iinclude", "-O2"]
    strict = ("-Wall", "-Wextra", "-Werror", "-fvisibility=hidden", "-ffunction-sections")
    run(COMPILER, *flags, *strict, "-emit-llvm", "-c", LAUNCHES, "-o", folder / "launches.bc")
    run(
        TOOLS / "clang++",
        *flags,
        *strict,
        "-Qunused-arguments",
        "-c",
        folder / "launches.bc",
        "-o",
        folder / "launches.o",
    )
    retarget(folder / "launches.bc", folder / "retargeted.so")
    refusals = run(COMPILER, *flags, "-c", PROGRAMS / "refused.cpp", "-o", folder / "refused.o", status=1).stderr
    (folder / "refusals.txt").write_text(refusals)
    listing = run(COMPILER, *flags, "--lanewise-emit=ptx", PROGRAMS / "accepted.cpp").stdout
    (folder / "accepted.ptx").write_text(listing)


def built_for(host):
    """The folder that `build` filled."""
    folder = CACHE / f"{host.triple}-{digest_of_inputs()}"
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        for old in CACHE.iterdir():
            if old.stat().st_mtime < time.time() - KEPT_SECONDS:
                shutil.rmtree(old, ignore_errors=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            build(host, made := Path(tempfile.mkdtemp(dir=scratch)))
            # Another checkout may have made the same meanwhile.
            if not folder.exists():
                made.rename(folder)
    return folder
