"""Runs each libFuzzer target for a while, from small files that are generated or in the shared test material."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

import first_inputs

FOLDER = Path(os.environ.get("LANEWISE_BUILD", first_inputs.ROOT / "build")).resolve() / "tests/formats/fuzz"
MOST_BYTES = 1 << 16
# Each corpus's target, and what makes its first inputs.
CORPORA = {
    "gltf": ("scene", first_inputs.gltf),
    "obj": ("scene", first_inputs.obj),
    "image": ("image", first_inputs.image),
    "gguf": ("model", first_inputs.gguf),
    "safetensors": ("model", first_inputs.safetensors),
    "llama2c": ("model", first_inputs.llama2c),
    "tokenizer-json": ("tokenizer", first_inputs.tokenizer_json),
    "tokenizer-gguf": ("tokenizer", first_inputs.tokenizer_gguf),
    "template": ("template", first_inputs.template),
    "schema": ("schema", first_inputs.schema),
}
# The folders whose string literals are the keywords of a target's language.
KEYWORDS = {"tokenizer": "src/llm/tokenizer", "template": "src/llm/jinja", "schema": "src/llm/constraint"}


def dictionary(target):
    source = "".join(file.read_text() for file in (first_inputs.ROOT / KEYWORDS[target]).glob("*.cpp"))
    path = FOLDER / f"{target}.dictionary"
    path.write_text("\n".join(sorted(set(re.findall(r'"[\w$.<|>-]{2,32}"', source, re.ASCII)))) + "\n")
    return path


def fuzz(name, seconds):
    target, seeds = CORPORA[name]
    corpus = FOLDER / name
    corpus.mkdir(exist_ok=True)
    for number, seed in enumerate(seeds()):
        (corpus / f"seed-{number}").write_bytes(seed[:MOST_BYTES])
    flags = [f"-max_total_time={seconds}", f"-max_len={MOST_BYTES}", "-timeout=20", f"-artifact_prefix={name}-"]
    # Otherwise most of the time goes to the few inputs that are slow, such as whole chat templates.
    flags.append("-entropic_scale_per_exec_time=1")
    if target in KEYWORDS:
        flags.append(f"-dict={dictionary(target)}")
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
