"""Copies programs and shared libraries so that they no longer depend on where they were built."""

import re
import subprocess
import sys
from pathlib import Path

GLIBC = re.compile(r"(ld-linux.*|lib(anl|c|dl|m|mvec|pthread|resolv|rt|util))\.so")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def needed_libraries(program: Path) -> dict[str, Path]:
    """Every shared library that the loader would open, but glibc's, by the name that it is asked for."""
    listing = output_of("ldd", program)
    if missing := re.search(r"(\S+) => not found", listing):
        sys.exit(f"{program}: cannot find {missing[1]}")
    found = re.findall(r"^\s*(\S+) => (.+) \(0x", listing, re.MULTILINE)
    return {name: Path(path) for name, path in found if not GLIBC.match(name)}


def version_of(prefix: Path) -> str:
    return output_of(prefix / "bin/lanewise", "--version").split()[-1]


def install_binary(binary: Path, destination: Path, search_path: str) -> None:
    """Strips it. One that already looks for libraries only in its own folder keeps doing so."""
    destination.parent.mkdir(exist_ok=True)
    unfinished = destination.with_name(f".{destination.name}.part")
    output_of("llvm-strip", "--strip-all-gnu", "-o", unfinished, binary)
    unfinished.chmod(0o755)
    present = output_of("patchelf", "--print-rpath", unfinished).strip()
    if present not in ("$ORIGIN", "$ORIGIN/.") and needed_libraries(binary):
        output_of("patchelf", "--force-rpath", "--set-rpath", search_path, unfinished)
    unfinished.replace(destination)
