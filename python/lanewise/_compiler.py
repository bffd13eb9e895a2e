"""Compiles one C++ kernel into a library, through a cache on disk.

An entry is a record, named by a digest of the source and the flags, of the user's headers and of the library. Each file
appears whole, so processes need no lock, and one that does not fit its record is compiled again.
"""

import hashlib
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ._installation import OWN, cache_folder, compiler_digest, prefix_with_tools
from .errors import CompileError

RECORD_VERSION = 1
FILES_KEPT = 2000
FLAGS = (
    "-std=c++23",
    "-O2",
    "-fPIC",
    "-fvisibility=hidden",
    "-fno-color-diagnostics",
    "--lanewise-targets=default,check",
)
# With these the library needs only glibc.
LINK_FLAGS = ("--no-default-config", "-fuse-ld=lld", "-shared", "-static-libstdc++", "-static-libgcc")
LINKER_FLAGS = "-Wl,--gc-sections,--strip-all,--exclude-libs=ALL"
PRELUDE = "#include <lanewise/lanewise.hpp>\n#include <lanewise/detail/described_kernel.hpp>\n#include <cmath>\n"


def quoted(name: str) -> str:
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(name)) + '"'


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def run_tool(*command: str | Path) -> None:
    finished = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if finished.returncode == 0:
        return
    log = finished.stderr.decode(errors="replace").strip() or f"{command[0]} ended with status {finished.returncode}"
    error = CompileError(log)
    # An error in a library's header is followed by notes that lead back to the user's line.
    places = re.findall(
        r"^(.+?):(\d+):(?:(\d+):)? (?:fatal error|error|note): ",
        log[max(log.rfind("\n", 0, log.find("error: ")), 0) :],
        re.M,
    )
    for file, line, column in places:
        if not re.search(r"^<launch>$|/include/(lanewise|c\+\+)/", file):
            error.file, error.line, error.column = file, int(line), int(column or 0)
            break
    raise error


def headers_in(rule: str, prefix: Path) -> list[Path]:
    names = re.findall(r"(?:\\[ #]|[^\s\\])+", rule.partition(":")[2])
    paths = [Path(re.sub(r"\\(.)", r"\1", name).replace("$$", "$")).absolute() for name in names]
    return [
        path for path in paths if path.is_file() and not path.is_relative_to(prefix) and not path.is_relative_to(OWN)
    ]


def cached(record: Path) -> Path | None:
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        entry = json.loads(record.read_bytes())
        library = record.with_name(f"{entry['library']}.so")
        files = {**entry["headers"], library: entry["library"]}
        if entry["version"] == RECORD_VERSION and all(digest(Path(name).read_bytes()) == files[name] for name in files):
            with suppress(OSError):
                record.touch()
                library.touch()
            return library
    return None


def make_room(folder: Path) -> None:
    with suppress(OSError):
        for file in sorted(folder.glob("*.*"), key=os.path.getmtime)[:-FILES_KEPT]:
            file.unlink()


def library_for(macros: str, source: bytes, file: str, entry: str, flags: Sequence[str]) -> Path:
    """`entry` follows the source, and defines `lanewise_describe_kernel`. Errors name the source `file`.

    The `macros` follow our headers, which one with a name such as T would break.
    """
    before = f'{PRELUDE}#line 1 "<definitions>"\n{macros}#line 1 {quoted(file)}\n'
    text = before.encode() + source + f'\n\n#line 1 "<launch>"\n{entry}'.encode()
    folder = cache_folder() / "kernels"
    record = folder / f"{digest(repr((compiler_digest(), FLAGS, flags, text)).encode())}.json"
    if library := cached(record):
        return library
    prefix = prefix_with_tools()
    tools = prefix / "lib/lanewise/tools"
    folder.mkdir(parents=True, exist_ok=True)
    make_room(folder)
    with tempfile.TemporaryDirectory(dir=folder) as name:
        unit, made, rule, linked, notes = (Path(name, part) for part in ("unit.cpp", "unit.o", "rule", "so", "json"))
        unit.write_bytes(text)
        run_tool(
            prefix / "bin/lanewise-cc",
            *FLAGS,
            f"-I{prefix}/include",
            *flags,
            "-MMD",
            "-MF",
            rule,
            "-MT",
            "x",
            "-c",
            unit,
            "-o",
            made,
        )
        run_tool(
            tools / "bin/clang++",
            *LINK_FLAGS,
            LINKER_FLAGS,
            f"--sysroot={tools}/x86_64-conda-linux-gnu/sysroot",
            made,
            "-o",
            linked,
        )
        headers = [path for path in headers_in(os.fsdecode(rule.read_bytes()), prefix) if path != unit]
        library = folder / f"{digest(linked.read_bytes())}.so"
        digests = {str(path): digest(path.read_bytes()) for path in headers}
        notes.write_text(json.dumps({"version": RECORD_VERSION, "library": library.stem, "headers": digests}))
        linked.replace(library)
        # A header that was saved meanwhile may not be the one that was compiled.
        if all(path.stat().st_mtime_ns <= unit.stat().st_mtime_ns for path in headers):
            notes.replace(record)
    return library
