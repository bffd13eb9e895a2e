"""Installs what a build folder holds, so that it needs neither that folder nor the checkout."""

import os
import subprocess
import sys
from pathlib import Path

from binaries import install_binary, needed_libraries

PRIVATE_FOLDER = "lib/lanewise"


def install(build: Path, prefix: Path, search_path: str) -> None:
    variables = {name: value for name, value in os.environ.items() if name not in ("DESTDIR", "CMAKE_INSTALL_MODE")}
    command: list[str | Path] = ["cmake", "--install", build, "--prefix", prefix]
    if subprocess.run(command, stdout=subprocess.DEVNULL, env=variables, check=False).returncode != 0:
        sys.exit(f"{prefix}: cannot install {build} there, for the reason above")
    for program in ("bin/lanewise", "bin/lanewise-cc"):
        install_binary(build / program, prefix / program, search_path)


def main() -> None:
    build, prefix = (Path(argument).resolve() for argument in sys.argv[1:])
    if prefix == build:
        sys.exit(f"{prefix}: that is the build folder; install into another")
    # With copies of its libraries the command outlives the tools: it still runs models, and can say what is gone.
    private = f"$ORIGIN/../{PRIVATE_FOLDER}"
    install(build, prefix, f"{private}/tools/lib:{private}")
    for name, library in needed_libraries(build / "bin/lanewise").items():
        install_binary(library, prefix / PRIVATE_FOLDER / name, "$ORIGIN")
    print(f"installed {prefix / 'bin/lanewise'}")
    print(f"to compile, and for WebGPU, it needs {(prefix / PRIVATE_FOLDER / 'tools').readlink()}")


if __name__ == "__main__":
    main()
