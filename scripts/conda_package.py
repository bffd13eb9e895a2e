"""Packs an installation as a conda package, and makes its folder a channel that holds it.

No file holds the prefix, since the programs find everything relative to themselves, so there is nothing to relocate.
"""

import hashlib
import json
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

from conda_package_handling import api  # type: ignore[import-not-found]

from binaries import version_of
from install import PRIVATE_FOLDER, install

ROOT = Path(__file__).resolve().parent.parent
PLATFORM = "linux-64"
# Every other pin of environment.yml is a dependency. Clang brings the LLVM library that lanewise-cc links.
ONLY_FOR_DEVELOPMENT = {
    *("llvmdev", "libxml2-devel", "libboost-devel", "cpp-httplib", "cli11", "indicators", "catch2"),
    *("ccache", "python", "patchelf", "conda-package-handling", "clang-tools", "ruff", "mypy", "shellcheck"),
}
# Users must be free to take security fixes, and to bring their own build tools.
ANY_LATER_MINOR_RELEASE = {"openssl", "libcurl", "cmake", "ninja"}


def dependencies() -> list[str]:
    pins = dict(re.findall(r"^ *- *([\w.-]+)=([\w.]+)", (ROOT / "environment.yml").read_text(), re.MULTILINE))
    specifications = [f"__glibc >={pins['sysroot_linux-64']}"]
    for name, version in pins.items():
        if name in ANY_LATER_MINOR_RELEASE:
            specifications.append(f"{name} >={version},<{int(version.split('.')[0]) + 1}.0a0")
        elif name not in ONLY_FOR_DEVELOPMENT:
            specifications.append(f"{name} {version}.*")
    return sorted(specifications)


def sha256(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()


def write_text(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    unfinished = file.with_name(f".{file.name}.part")
    unfinished.write_text(text + "\n")
    unfinished.replace(file)


def write_json(file: Path, value: object) -> None:
    write_text(file, json.dumps(value, indent=2, sort_keys=True))


def describe(top: Path, version: str) -> dict[str, object]:
    """Writes info/ for the files under `top`, and returns the package's record."""
    paths = [
        {
            "_path": str(file.relative_to(top)),
            "path_type": "hardlink",
            "sha256": sha256(file.read_bytes()),
            "size_in_bytes": file.stat().st_size,
        }
        for file in sorted(top.rglob("*"))
        if file.is_file()
    ]
    depends = dependencies()
    record: dict[str, object] = {
        "name": "lanewise",
        "version": version,
        # Package managers cache by name, so other contents must have another.
        "build": f"h{sha256(json.dumps([paths, depends]).encode())[:7]}_0",
        "build_number": 0,
        "subdir": PLATFORM,
        "depends": depends,
        "license": "MIT",
        "timestamp": int(time.time() * 1000),
    }
    write_json(top / "info/index.json", record)
    write_json(top / "info/paths.json", {"paths": paths, "paths_version": 1})
    write_json(top / "info/about.json", {"summary": "Write a kernel once, in ordinary C++, and run it on every GPU"})
    write_text(top / "info/files", "\n".join(str(path["_path"]) for path in paths))
    write_text(top / "info/licenses/LICENSE", (ROOT / "LICENSE").read_text().rstrip())
    return record


def index(channel: Path, package: Path, record: dict[str, object]) -> None:
    contents = package.read_bytes()
    md5 = hashlib.md5(contents, usedforsecurity=False).hexdigest()
    entry = record | {"size": len(contents), "sha256": sha256(contents), "md5": md5}
    for platform, packages in ((PLATFORM, {package.name: entry}), ("noarch", {})):
        listing = {"info": {"subdir": platform}, "packages": {}, "packages.conda": packages, "repodata_version": 1}
        write_json(channel / platform / "repodata.json", listing)
    # A package that is installed from its file brings no dependencies.
    write_text(channel / "requirements.txt", "\n".join(line for line in dependencies() if not line.startswith("__")))


def main() -> None:
    build, channel = (Path(argument).resolve() for argument in sys.argv[1:])
    if not (build / "bin/lanewise").exists():
        sys.exit(f"{build / 'bin/lanewise'} has not been built")
    (channel / PLATFORM).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=channel) as scratch:
        top = Path(scratch, "top")
        install(build, top, "$ORIGIN/../lib")
        shutil.rmtree(top / PRIVATE_FOLDER)
        record = describe(top, version_of(build))
        name = f"lanewise-{record['version']}-{record['build']}.conda"
        api.create(str(top), None, name, scratch, compression_level=9)
        package = Path(scratch, name).replace(channel / PLATFORM / name)
    index(channel, package, record)
    for older in set(package.parent.glob("lanewise-*.conda")) - {package}:
        older.unlink()
    print(f"{package} ({package.stat().st_size / 1e6:.1f} MB)")


if __name__ == "__main__":
    main()
