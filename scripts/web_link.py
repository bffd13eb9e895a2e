"""Runs `em++ ARGUMENTS -o NAME.js`, or copies what it gave before for the same inputs: ccache keeps no link."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

LINKS_KEPT = 48


def key_of(arguments: list[str]) -> str:
    """A file counts by its contents, so that every checkout has the same key."""
    digest = hashlib.sha256()
    for argument in arguments:
        file = Path(argument.removeprefix("--js-library="))
        digest.update(hashlib.sha256(file.read_bytes() if file.is_file() else argument.encode()).digest())
    return digest.hexdigest()


def main(linker: str, *arguments: str) -> int:
    place = arguments.index("-o")
    output, others = Path(arguments[place + 1]), [*arguments[:place], *arguments[place + 2 :]]
    links = Path(linker).parent / "links"
    links.mkdir(exist_ok=True)
    kept = links / f"{key_of(others)}-{output.name}"
    if not kept.exists():
        with tempfile.TemporaryDirectory(dir=links.parent) as scratch:
            made = Path(scratch, "made")
            made.mkdir()
            if status := subprocess.run([linker, *others, "-o", made / output.name], check=False).returncode:
                return status
            if not kept.exists():
                made.rename(kept)
    os.utime(kept)
    output.parent.mkdir(parents=True, exist_ok=True)
    for file in kept.iterdir():
        shutil.copyfile(file, output.with_name(file.name))
    for old in sorted(links.iterdir(), key=os.path.getmtime)[:-LINKS_KEPT]:
        shutil.rmtree(old, ignore_errors=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
