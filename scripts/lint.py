"""Runs every linter, or the formatters, on the given files or on the whole project."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import clang_tidy

ROOT = Path(__file__).resolve().parent.parent
SOURCE_FOLDERS = ("bench", "examples", "include", "python", "scripts", "src", "tests", "web")


def files_under(paths: list[Path]) -> list[Path]:
    return sorted({file for path in paths for file in (path, *path.rglob("*")) if file.is_file()})


def is_shell_script(file: Path) -> bool:
    return file.suffix == ".sh" or (not file.suffix and file.read_bytes().startswith(b"#!/usr/bin/env bash"))


def passes(command: list[str], files: list[Path]) -> bool:
    if not files:
        return True
    print(f"{' '.join(command)}: {len(files)} files", flush=True)
    names = [os.path.relpath(file, ROOT) for file in files]
    return subprocess.run([*command, *names], cwd=ROOT, check=False).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev lint", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="files or folders")
    parser.add_argument("--format", action="store_true", help="reformat instead of checking")
    parser.add_argument("--build", type=Path, help="a configured build folder")
    parser.add_argument("--clang-tidy", default="clang-tidy", help="the program")
    parser.add_argument("--cache", type=Path, help="where clang-tidy's passes are remembered")
    parser.add_argument("--python", default=sys.executable, help="the Python whose packages mypy reads")
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    for path in arguments.paths:
        if not path.exists():
            parser.error(f"{path}: no such file or folder")

    everything = [ROOT / name for name in (*SOURCE_FOLDERS, "dev", ".ci")]
    files = files_under([path.resolve() for path in arguments.paths] or everything)
    cpp = [file for file in files if file.suffix in (".cc", ".cpp", ".hpp")]
    python = [file for file in files if file.suffix in (".py", ".pyi")]
    if arguments.format:
        outcomes = [
            passes(["clang-format", "-i"], cpp),
            passes(["ruff", "check", "--quiet", "--select=I", "--fix"], python),
            passes(["ruff", "format", "--quiet"], python),
        ]
    else:
        outcomes = [
            passes(["clang-format", "--dry-run", "--Werror"], cpp),
            passes(["ruff", "check", "--quiet"], python),
            passes(["ruff", "format", "--quiet", "--diff"], python),
            passes(
                ["mypy", "--strict", f"--python-executable={arguments.python}"],
                [file for file in python if not file.is_relative_to(ROOT / "tests")],
            ),
            passes(["shellcheck", "--external-sources"], [file for file in files if is_shell_script(file)]),
            clang_tidy.check(arguments.clang_tidy, cpp, ROOT, arguments.build, arguments.cache, arguments.jobs),
        ]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
