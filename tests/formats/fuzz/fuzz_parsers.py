"""Runs each libFuzzer target for a while, from the small files of the shared test material."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
FOLDER = Path(os.environ.get("LANEWISE_BUILD", ROOT / "build")).resolve() / "tests/formats/fuzz"
DATA = ROOT / os.environ.get("LANEWISE_SHARED", "../shared") / "data"
MOST_BYTES = 1 << 16
# Each corpus's target, and the suffixes of its first inputs.
CORPORA = {
    "gltf": ("scene", {".gltf", ".glb"}),
    "obj": ("scene", {".obj"}),
    "image": ("image", {".png", ".jpg", ".webp", ".hdr"}),
    "model": ("model", {".gguf", ".safetensors", ".bin"}),
}
RADIANCE = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 8\n" + (b"\2\2\0\10" + b"\x84\x80\4abcd" * 4) * 2


def seed_from(file):
    contents = file.read_bytes()
    if file.suffix != ".obj":
        return contents[:MOST_BYTES]
    materials = b"".join(library.read_bytes() for library in file.parent.glob("*.mtl"))
    return re.sub(rb"mtllib .*", b"mtllib a.mtl", contents[:8192]).rpartition(b"\n")[0] + b"\n" + materials


def fuzz(name, seconds):
    target, suffixes = CORPORA[name]
    corpus = FOLDER / name
    corpus.mkdir(exist_ok=True)
    for number, file in enumerate(sorted(DATA.rglob("*"))):
        if file.suffix in suffixes and file.is_file():
            (corpus / f"seed-{number}").write_bytes(seed_from(file))
    if name == "image":
        (corpus / "seed-radiance").write_bytes(RADIANCE)
    flags = [f"-max_total_time={seconds}", f"-max_len={MOST_BYTES}", "-timeout=20", f"-artifact_prefix={name}-"]
    command = [FOLDER / f"{target}_fuzzer", *flags, corpus]
    result = subprocess.run(command, cwd=FOLDER, stderr=subprocess.PIPE, text=True, errors="replace", check=False)
    lines = result.stderr.splitlines()
    print(
        f"{name}: {lines[-1]}" if result.returncode == 0 else "\n".join([f"{name} failed in {FOLDER}:", *lines[-60:]])
    )
    return result.returncode == 0


def main():
    parser = argparse.ArgumentParser(prog="./dev fuzz-parsers", description=__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="for each corpus (default: %(default)s)")
    parser.add_argument("--only", choices=CORPORA, action="append", help="this corpus (default: all)")
    options = parser.parse_args()
    passed = [fuzz(name, max(options.seconds, 1)) for name in options.only or CORPORA]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
