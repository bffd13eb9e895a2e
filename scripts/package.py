"""Packs what a build folder holds into an archive that runs on any Linux x86-64 machine with glibc 2.28 or later."""

import lzma
import re
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

from binaries import install_binary, needed_libraries, version_of

ROOT = Path(__file__).resolve().parent.parent
SIZE_LIMIT = 40_000_000
# Many programs hold the same kernels, which only a dictionary this long finds again.
COMPRESSION = {"id": lzma.FILTER_LZMA2, "preset": 3, "dict_size": 1 << 28}
# Tests that no GPU can affect, which would take the archive over its limit.
HOST_ONLY = re.compile(
    r"_mock_test$|^(check|chat|check_engine|checkpoint|constraint|formats|hub|jinja|scene|tokenizer)_test$"
)
# Those that need no compiler.
COMMAND_TESTS = ("harness.py", "devices_test.py", "generate_test.py", "profile_test.py")


def opened_libraries(build: Path) -> dict[str, Path]:
    """Those that are opened at run time. Lavapipe is left out: with its LLVM it is larger than the whole archive."""
    setting = re.search(r"^LANEWISE_WGPU_LIBRARY:\w+=(.+)$", (build / "CMakeCache.txt").read_text(), re.MULTILINE)
    if setting is None:
        sys.exit(f"{build / 'CMakeCache.txt'}: does not say where wgpu-native is")
    wgpu = Path(setting[1])
    libraries: dict[str, Path] = {}
    for library in (wgpu, wgpu.with_name("libvulkan.so.1"), wgpu.with_name("libSDL3.so.0")):
        libraries |= {library.name: library} | needed_libraries(library)
    return libraries


def needs_compiler(test: Path, build: Path) -> bool:
    links_llvm = any(name.startswith("libLLVM") for name in needed_libraries(test))
    return links_llvm or bytes(build / "bin/lanewise-cc") in test.read_bytes()


def executables(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("*") if file.is_file() and file.stat().st_mode & 0o100)


def choose_programs(build: Path) -> list[Path]:
    command = build / "bin/lanewise"
    if not command.exists():
        sys.exit(f"{command} has not been built")
    tests = [
        test
        for test in executables(build / "tests")
        if not needs_compiler(test, build) and not HOST_ONLY.search(test.name)
    ]
    # A copy of XCB would take the place of the one that the machine's own drivers were built for.
    tests = [test for test in tests if "libxcb.so.1" not in needed_libraries(test)]
    acceptance = executables(build / "acceptance")
    if not acceptance:
        print("no acceptance programs have been built, so the archive has none", file=sys.stderr)
    return [command, *tests, *acceptance, *executables(build / "examples")]


def stage(build: Path, top: Path) -> None:
    """Every binary lies one folder below the top, so one search path serves all."""
    search_path = "$ORIGIN/../lib"
    libraries = opened_libraries(build)
    for program in choose_programs(build):
        install_binary(program, top / program.relative_to(build), search_path)
        libraries |= needed_libraries(program)
    for name, library in libraries.items():
        install_binary(library, top / "lib" / name, search_path)
    (top / "tests/cli").mkdir(parents=True)
    for name in COMMAND_TESTS:
        shutil.copy(ROOT / "tests/cli" / name, top / "tests/cli")
    (top / "bench").mkdir()
    for peer in ("algo_peers.py", "llm_logits.py", "llm_record.py", "train_peers.py"):
        shutil.copy(ROOT / "bench" / peer, top / "bench")
    shutil.copy(ROOT / "scripts/run-tests", top)
    shutil.copy(ROOT / "LICENSE", top)


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main() -> None:
    build, destination = (Path(argument) for argument in sys.argv[1:])
    destination.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=destination) as scratch:
        top = Path(scratch, "top")
        top.mkdir()
        stage(build, top)
        name = f"lanewise-{version_of(top)}-linux-x86_64"
        with (
            lzma.open(Path(scratch, "archive"), "wb", filters=[COMPRESSION]) as stream,
            tarfile.open(fileobj=stream, mode="w") as archive,
        ):
            archive.add(top, name, filter=without_owner)
        finished = Path(scratch, "archive").replace(destination / f"{name}.tar.xz")
    size = finished.stat().st_size
    print(f"{finished} ({size / 1e6:.1f} MB)")
    if size > SIZE_LIMIT:
        sys.exit(f"the archive is over its limit of {SIZE_LIMIT / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
