"""Runs clang-tidy, except where it has passed on the same text, headers, flags, configuration and release.

A header is checked as part of the source files that include it.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

FLAGS_WITH_OUTPUTS = ("-o", "-MF", "-MT")


def portable_flags(command: str, source: str) -> list[str]:
    """The compiler and its flags, without outputs or the precompiled header, which need not have been built."""
    words = shlex.split(command)
    flags: list[str] = []
    while words:
        if words[0] in FLAGS_WITH_OUTPUTS:
            del words[:2]
        elif words[:2] in (["-Xclang", "-include-pch"], ["-Xclang", "-include"]):
            del words[:4]
        elif (word := words.pop(0)) not in ("-c", "-MD", source):
            flags.append(word)
    return flags


def toolchain_flags(compiler: Path) -> list[str]:
    """Points clang-tidy, which is installed elsewhere, at the compiler's own sysroot and standard library."""
    configurations = [f"--config={file}" for file in compiler.parent.glob("*-clang++.cfg")]
    return ["--no-default-config", *configurations, f"--gcc-toolchain={compiler.parents[1]}"]


def read_flags(build: Path) -> dict[Path, list[str]]:
    entries = json.loads((build / "compile_commands.json").read_text())
    return {Path(entry["file"]): portable_flags(entry["command"], entry["file"]) for entry in entries}


@cache
def content_digest(file: str) -> str:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()


@dataclass
class Checker:
    program: str
    root: Path
    build: Path
    passes: Path
    flags: dict[Path, list[str]]
    release: str

    def flags_for(self, source: Path) -> list[str]:
        """A file that CMake does not list borrows from its nearest neighbour."""
        nearest = max(self.flags, key=lambda known: (known == source, len(os.path.commonpath([known, source]))))
        return self.flags[nearest]

    def inputs(self, source: Path) -> list[str]:
        """The source and every header that it includes; nothing if it does not preprocess."""
        command = [*self.flags_for(source), "-M", "-MT", "rule", str(source)]
        rule = subprocess.run(command, cwd=self.build, capture_output=True, text=True, check=False).stdout
        names = re.findall(r"(?:\\[ #]|[^\s\\])+", rule)[1:]
        return [os.path.normpath(self.build / name.replace("\\", "").replace("$$", "$")) for name in names]

    def without_checkout(self, text: str) -> str:
        return text.replace(str(self.build), "<build>").replace(str(self.root), "<root>")

    def digest(self, file: str) -> str:
        if Path(file).is_relative_to(self.build):
            return self.without_checkout(Path(file).read_bytes().decode("latin-1"))
        return content_digest(file)

    def marker(self, source: Path, inputs: list[str]) -> Path:
        configurations = [str(file) for folder in source.parents if (file := folder / ".clang-tidy").exists()]
        facts = [self.release, *self.flags_for(source)]
        facts += [f"{file} {self.digest(file)}" for file in (*configurations, *inputs)]
        return self.passes / hashlib.sha256(self.without_checkout("\0".join(facts)).encode()).hexdigest()

    def check(self, source: Path, wanted: set[str]) -> str:
        inputs = self.inputs(source)
        if wanted.isdisjoint([str(source), *inputs]):
            return "unrelated"
        marker = self.marker(source, inputs)
        if inputs and marker.exists():
            return "cached"
        compiler, *flags = self.flags_for(source)
        command = [self.program, "--quiet", str(source), "--", *toolchain_flags(Path(compiler)), *flags]
        result = subprocess.run(command, cwd=self.build, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(f"{result.stdout or result.stderr}clang-tidy: {source} failed", flush=True)
            return "failed"
        marker.touch()
        return "passed"


def check(program: str, files: list[Path], root: Path, build: Path, passes: Path, jobs: int) -> bool:
    """Checks the source files among `files`, and those that include a header among them."""
    if not files:
        return True
    passes.mkdir(parents=True, exist_ok=True)
    version = subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout
    release = " ".join(line for line in version.splitlines() if "version" in line)
    flags = {source: flags for source, flags in read_flags(build).items() if not source.is_relative_to(build)}
    checker = Checker(program, root, build, passes, flags, release)

    sources = {file for file in files if file.suffix == ".cpp"}
    if len(sources) < len(files):
        sources |= flags.keys()
    wanted = {str(file) for file in files}
    with ThreadPoolExecutor(jobs) as pool:
        outcomes = list(pool.map(lambda source: checker.check(source, wanted), sorted(sources)))
    print("clang-tidy:", ", ".join(f"{outcomes.count(name)} {name}" for name in ("passed", "cached", "failed")))
    return "failed" not in outcomes
