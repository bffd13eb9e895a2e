"""Lays out the Python package from a build folder, with every library that it needs but glibc's and libgcc.

_native.abi3.so
_prefix/          an installation with no tools; its lib/ also has the shared libraries
"""

import hashlib
import json
import mmap
import shutil
import struct
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from binaries import needed_libraries, output_of
from install import install
from package import opened_libraries

ROOT = Path(__file__).resolve().parent.parent
SOFTWARE_ADAPTER = "libvulkan_lvp.so"
OPENED_BY_NAME = ("libwgpu_native.so", "libvulkan.so.1", "libSDL3.so.0", SOFTWARE_ADAPTER)
# Exceptions must all unwind through one copy.
FROM_THE_SYSTEM = "libgcc_s.so.1"


def private_name(name: str) -> str:
    """A process that has loaded another release under the usual name would be given that one."""
    return name if name in (*OPENED_BY_NAME, FROM_THE_SYSTEM) else name.replace(".so", "-lanewise.so", 1)


def weaken_unique_symbols(binary: Path) -> None:
    """The loader merges STB_GNU_UNIQUE symbols over a whole process, so two copies of LLVM would share registries."""
    dynamic_symbols, unique, weak = 11, 10, 2
    with binary.open("r+b") as file, mmap.mmap(file.fileno(), 0) as elf:
        headers, header_size, count = struct.unpack_from("<40xQ10xHH", elf)
        for header in range(headers, headers + count * header_size, header_size):
            kind, start, size, step = struct.unpack_from("<4xI16xQQ16xQ", elf, header)
            for info in range(start + 4, start + size, step) if kind == dynamic_symbols else ():
                if elf[info] >> 4 == unique:
                    elf[info] = weak << 4 | elf[info] & 15


def install_privately(binary: Path, destination: Path, search_path: str) -> None:
    renamed = [
        name for name in output_of("patchelf", "--print-needed", binary).split() if name in needed_libraries(binary)
    ]
    edits = [word for name in renamed for word in ("--replace-needed", name, private_name(name))]
    if "-lanewise.so" in destination.name:
        edits += ["--set-soname", destination.name]
    output_of("llvm-strip", "--strip-all-gnu", "-o", destination, binary)
    destination.chmod(0o755)
    weaken_unique_symbols(destination)
    output_of("patchelf", *edits, "--force-rpath", "--set-rpath", search_path, destination)


def compiler_digest(build: Path, prefix: Path) -> str:
    files = [build / "bin/lanewise-cc", prefix / "share/lanewise/environment.yml"]
    files += sorted((prefix / "include").rglob("*.hpp"))
    return hashlib.sha256(b"".join(hashlib.sha256(file.read_bytes()).digest() for file in files)).hexdigest()


def main() -> None:
    build, package = (Path(argument).resolve() for argument in sys.argv[1:])
    prefix, module = package / "_prefix", build / "python/_native.abi3.so"
    shutil.copytree(ROOT / "python/lanewise", package, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True)
    install(build, prefix, "$ORIGIN/../lib/lanewise/tools/lib")
    tools = (prefix / "lib/lanewise/tools").resolve()
    shutil.rmtree(prefix / "lib/lanewise")
    (prefix / "share/lanewise/compiler.sha256").write_text(compiler_digest(build, prefix))

    libraries = opened_libraries(build) | {SOFTWARE_ADAPTER: tools / "lib" / SOFTWARE_ADAPTER}
    for binary in (module, build / "bin/lanewise", libraries[SOFTWARE_ADAPTER]):
        libraries |= needed_libraries(binary)
    libraries.pop(FROM_THE_SYSTEM, None)
    jobs = [(library, prefix / "lib" / private_name(name), "$ORIGIN") for name, library in libraries.items()]
    jobs += [
        (module, package / module.name, "$ORIGIN/_prefix/lib"),
        (build / "bin/lanewise", prefix / "bin/lanewise", "$ORIGIN/../lib"),
    ]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda job: install_privately(*job), jobs))

    manifest = json.loads(next((tools / "share/vulkan/icd.d").glob("lvp_icd*.json")).read_text())
    manifest["ICD"]["library_path"] = f"../../../lib/{SOFTWARE_ADAPTER}"
    (prefix / "share/vulkan/icd.d").mkdir(parents=True, exist_ok=True)
    (prefix / "share/vulkan/icd.d/lvp_icd.json").write_text(json.dumps(manifest))


if __name__ == "__main__":
    main()
