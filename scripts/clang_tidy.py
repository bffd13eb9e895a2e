"""Runs clang-tidy, except where it has passed on the same text, headers, flags, configuration and release.

A header is checked as part of the source files that include it. Most of a run's time goes on those of other projects,
so a folder's sources are joined into one. A source that fails there, if only by a clash of names, is checked alone.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from tidy_preambles import Preambles

FLAGS_WITH_OUTPUTS = ("-o", "-MF", "-MT")
LARGEST_BATCH = 16
# Of a type, a constant or an entry point, outside any class or function.
DEFINITION = re.compile(
    r"^(?:struct|class|enum class) (\w+) [{:f]|^const(?:expr)? [^(=\n]* (\w+)(?:\[\])?(?: =|\{)"
    r'|^(?:extern "C" )?int (\w+)\(',
    re.MULTILINE,
)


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
class Source:
    path: Path
    inputs: list[str]
    marker: Path

    @cached_property
    def names(self) -> set[str]:
        return {"".join(groups) for groups in DEFINITION.findall(self.path.read_text())}


@dataclass
class Checker:
    program: str
    root: Path
    build: Path
    passes: Path
    flags: dict[Path, list[str]]
    release: str
    preambles: Preambles

    def flags_for(self, source: Path) -> list[str]:
        """A file that CMake does not list borrows from its nearest neighbour."""
        nearest = max(self.flags, key=lambda known: (known == source, len(os.path.commonpath([known, source]))))
        return self.flags[nearest]

    def inputs(self, sources: list[Path], jobs: int) -> list[list[str]]:
        """Each source with every header that it includes; nothing for one that does not preprocess."""
        if not sources:
            return []
        commands = [
            {
                "directory": str(self.build),
                "file": str(source),
                "arguments": [*self.flags_for(source), "-c", str(source), "-o", str(number)],
            }
            for number, source in enumerate(sources)
        ]
        scanner = Path(self.flags_for(sources[0])[0]).with_name("clang-scan-deps")
        with tempfile.NamedTemporaryFile("w", suffix=".json") as database:
            database.write(json.dumps(commands))
            database.flush()
            command = [str(scanner), f"-compilation-database={database.name}", "-j", str(jobs)]
            rules = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout
        found: list[list[str]] = [[] for _ in sources]
        for rule in rules.replace("\\\n", " ").splitlines():
            number, *names = re.findall(r"(?:\\[ #]|[^\s\\])+", rule)
            paths = (self.build / name.replace("\\", "").replace("$$", "$") for name in names)
            found[int(number.removesuffix(":"))] = list(map(os.path.normpath, paths))
        return found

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

    def survey(self, paths: list[Path], jobs: int) -> list[Source]:
        pairs = zip(paths, self.inputs(paths, jobs), strict=True)
        return [Source(path, inputs, self.marker(path, inputs)) for path, inputs in pairs]

    def batches(self, sources: list[Source]) -> list[list[Source]]:
        """Sources that plainly define the same name are kept apart."""
        alike: dict[tuple[Path | str, ...], list[list[Source]]] = {}
        for source in sources:
            batches = alike.setdefault((source.path.parent, *self.flags_for(source.path)), [])
            for batch in batches:
                if len(batch) < LARGEST_BATCH and all(source.names.isdisjoint(member.names) for member in batch):
                    batch.append(source)
                    break
            else:
                batches.append([source])
        return [batch for batches in alike.values() for batch in batches]

    def findings(self, file: Path, members: list[Source]) -> str:
        """What clang-tidy has against `file`, which holds the text of `members`."""
        path = members[0].path
        compiler, *flags = self.flags_for(path)
        flags += ["-iquote", str(path.parent), f"--embed-dir={path.parent}", "-ferror-limit=0"]
        if any(flag.startswith("--target=wasm") for flag in flags):
            # With no threads, clang-tidy takes every variable that a header declares for one without a guard.
            checks = ["--checks=-bugprone-dynamic-static-initializers"]
        else:
            checks = []
            flags = [*toolchain_flags(Path(compiler)), *flags]
            flags += self.preambles.flags_for(flags, [name for member in members for name in member.inputs])
        command = [self.program, "--quiet", *checks, f"--config-file={self.root}/.clang-tidy", str(file), "--", *flags]
        result = subprocess.run(command, cwd=self.build, capture_output=True, text=True, check=False)
        return "" if result.returncode == 0 else result.stdout or result.stderr or f"status {result.returncode}\n"

    def suspects(self, batch: list[Source]) -> list[Source]:
        """Those that fail when they are joined: all, if a finding is in none of them."""
        texts = [source.path.read_text() + "\n" for source in batch]
        with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
            joined.write("".join(texts))
            joined.flush()
            findings = self.findings(Path(joined.name), batch)
        owners = [source for source, text in zip(batch, texts, strict=True) for _ in range(text.count("\n"))]
        lines = re.findall(rf"^{re.escape(joined.name)}:(\d+):\d+: error", findings, re.MULTILINE)
        blamed = [owners[int(line) - 1] for line in lines]
        return [source for source in batch if findings and (source in blamed or not blamed)]

    def check(self, batch: list[Source]) -> int:
        """Returns how many fail."""
        if len(batch) == 1:
            if findings := self.findings(batch[0].path, batch):
                print(f"{findings}clang-tidy: {batch[0].path} failed", flush=True)
                return 1
        elif batch and (suspects := self.suspects(batch)):
            rest = [source for source in batch if source not in suspects]
            parts = [suspects, rest] if rest else [[source] for source in batch]
            return sum(self.check(part) for part in parts)
        for source in batch:
            source.marker.touch()
        return 0


def check(program: str, files: list[Path], root: Path, build: Path, passes: Path, jobs: int) -> bool:
    """Checks the source files among `files`, and those that include a header among them."""
    if not files:
        return True
    passes.mkdir(parents=True, exist_ok=True)
    version = subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout
    release = " ".join(line for line in version.splitlines() if "version" in line)
    # A file that only browsers compile is read as they compile it.
    has_web = (build / "cross/web/compile_commands.json").exists()
    flags = (read_flags(build / "cross/web") if has_web else {}) | read_flags(build)
    flags = {
        source: own for source, own in flags.items() if source.is_relative_to(root) and not source.is_relative_to(build)
    }

    sources = {file for file in files if file.suffix == ".cpp"}
    if len(sources) < len(files):
        sources |= flags.keys()
    if not has_web:
        sources = {file for file in sources if file.parent.name not in ("browser", "modules") or file in flags}
    wanted = {str(file) for file in files}
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(jobs) as pool:
        checker = Checker(program, root, build, passes, flags, release, Preambles(Path(program), root, Path(folder)))
        surveyed = checker.survey(sorted(sources), jobs)
        # One whose headers are not known may include any.
        related = [source for source in surveyed if not source.inputs or not wanted.isdisjoint(source.inputs)]
        pending = [source for source in related if not (source.inputs and source.marker.exists())]
        failed = sum(pool.map(checker.check, checker.batches(pending)))
    print(f"clang-tidy: {len(pending) - failed} passed, {len(related) - len(pending)} cached, {failed} failed")
    return failed == 0
