"""Finds the package's own programs, and the tools that they compile with."""

import hashlib
import os
import shlex
import shutil
import tempfile
from pathlib import Path

from .errors import CompilerMissingError

OWN = Path(__file__).resolve().parent / "_prefix"
ENVIRONMENT = OWN / "share/lanewise/environment.yml"


def cache_folder() -> Path:
    named = os.environ.get("XDG_CACHE_HOME", "")
    return (Path(named) if named.startswith("/") else Path.home() / ".cache") / "lanewise"


def find_tools() -> Path:
    """LANEWISE_TOOLS, or else the environment of `./dev`, or else the active conda one."""
    usual = cache_folder() / "environments" / f"tools-{hashlib.sha256(ENVIRONMENT.read_bytes()).hexdigest()[:12]}"
    named = os.environ.get("LANEWISE_TOOLS")
    folders = [Path(named)] if named else [usual, Path(os.environ.get("CONDA_PREFIX", usual))]
    for folder in folders:
        if all((folder / part).exists() for part in ("bin/clang++-21", "nvvm/libdevice/libdevice.10.bc")):
            return folder.resolve()
    command = shlex.join(["micromamba", "create", "--yes", "--prefix", str(folders[0]), "--file", str(ENVIRONMENT)])
    raise CompilerMissingError(
        f"compiling C++ needs Clang 21 and NVIDIA's libdevice, which are not in {folders[0]}. Install them with:\n"
        f"  {command}\nAll else works without them."
    )


def compiler_digest() -> str:
    """Of the compiler, the headers and the list of tools, so a kernel stays cached when they are installed again."""
    return (OWN / "share/lanewise/compiler.sha256").read_text()


def identity() -> str:
    """Changes whenever the package is installed anew."""
    status = (OWN / "bin/lanewise-cc").stat()
    return f"{OWN} {status.st_size} {status.st_mtime_ns}"


def is_outdated(prefix: Path) -> bool:
    """Its package has been removed, or installed anew."""
    try:
        original = (prefix / "include").readlink().with_name("bin") / "lanewise-cc"
        return not original.exists() or original.stat().st_mtime_ns != (prefix / "bin/lanewise-cc").stat().st_mtime_ns
    except OSError:
        return False


def prefix_with_tools() -> Path:
    """The programs find the tools through a link beside them, which a package cannot hold. So they get a second
    installation in the cache, of links and two copies."""
    tools = find_tools()
    prefix = cache_folder() / "prefixes" / hashlib.sha256(os.fsencode(f"{identity()} {tools}")).hexdigest()[:16]
    if prefix.exists():
        return prefix
    prefix.parent.mkdir(parents=True, exist_ok=True)
    for other in prefix.parent.iterdir():
        if is_outdated(other):
            shutil.rmtree(other, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=prefix.parent) as scratch:
        made = Path(scratch, "prefix")
        shutil.copytree(OWN / "bin", made / "bin")
        shutil.copytree(OWN / "lib/cmake", made / "lib/cmake")
        for entry in (OWN / "include", OWN / "share", *(OWN / "lib").glob("lib*")):
            (made / entry.relative_to(OWN)).symlink_to(entry)
        (made / "lib/lanewise").mkdir()
        (made / "lib/lanewise/tools").symlink_to(tools)
        try:
            made.rename(prefix)
        except OSError:
            if not prefix.exists():
                raise
    return prefix
