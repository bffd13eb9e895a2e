"""Generates kernels, and compares what every device present (or LANEWISE_DEVICE) makes of them with the host."""

import argparse
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from cached_compiler import BUILD, compile_object
from kernels import program

KERNELS_PER_PROGRAM = 250
# Each shader runs once, so lavapipe should neither optimise its machine code nor keep it.
LAVAPIPE = {"GALLIVM_PERF": "nopt", "MESA_SHADER_CACHE_DISABLE": "true"}
CPU_TARGET = "avx2" if "avx2" in Path("/proc/cpuinfo").read_text().split() else "cpu"
FAILURE = re.compile(r"^seed (\d+) on .*", re.MULTILINE)


def build(source, executable, options):
    """Returns the compiler's messages if it fails. A kernel that it leaves out of a target fails at its launch."""
    flags = [f"--lanewise-targets={options.targets}"]
    flags += ["-fsanitize=undefined", "-fsanitize-trap=undefined"] * options.sanitize
    compiled = executable.with_suffix(".o")
    result = compile_object(source, flags, compiled)
    if result.returncode == 0:
        command = [BUILD / "bin/lanewise-cc", compiled, "-o", executable, "-s", f"@{BUILD}/tests/fuzz/link_flags"]
        result = subprocess.run(command, stderr=subprocess.PIPE, text=True, errors="replace", check=False)
        compiled.unlink()
    return "" if result.returncode == 0 else result.stderr or f"status {result.returncode}"


def run(executable):
    """Returns the seeds that fail. After a crash it starts again, from the next seed."""
    failed, first = set(), 0
    while True:
        command = [executable, str(first)]
        result = subprocess.run(command, env=LAVAPIPE | os.environ, stdout=subprocess.PIPE, text=True, check=False)
        print(result.stdout, end="", flush=True)
        seeds = [int(seed) for seed in FAILURE.findall(result.stdout)]
        if result.returncode != 0 and not seeds:
            sys.exit(f"{executable.name} ended with status {result.returncode}")
        failed.update(seeds)
        if result.returncode in (0, 1):
            return failed
        first = seeds[-1] + 1


def first_to_blame(seeds, messages, folder, options):
    """Halves a program that does not compile. Returns one kernel's seed, and the messages about it."""
    while len(seeds) > 1:
        middle = len(seeds) // 2
        if about_first_half := build(write(seeds[:middle], folder, options), folder / "half", options):
            seeds, messages = seeds[:middle], about_first_half
        else:
            seeds = seeds[middle:]
    return seeds[0], messages


def write(seeds, folder, options):
    folder.mkdir(parents=True, exist_ok=True)
    source = folder / f"fuzz-{seeds[0]}-{seeds[-1]}.cpp"
    source.write_text(program(seeds, host_only=options.sanitize))
    return source


def leave_reproducer(seed, options):
    print(f"to repeat seed {seed}: ./dev fuzz --source {write([seed], BUILD / 'tests/fuzz/failures', options)}")


def fuzz(folder, options):
    seeds = range(options.seed, options.seed + options.count)
    print(f"seeds {seeds[0]} to {seeds[-1]}", flush=True)
    failures = 0
    for start in range(0, len(seeds), KERNELS_PER_PROGRAM):
        batch = seeds[start : start + KERNELS_PER_PROGRAM]
        source = write(batch, folder, options)
        executable = source.with_suffix("")
        if messages := build(source, executable, options):
            seed, messages = first_to_blame(batch, messages, folder, options)
            leave_reproducer(seed, options)
            sys.exit(f"seed {seed} does not compile:\n{messages}")
        for seed in sorted(run(executable)):
            leave_reproducer(seed, options)
            failures += 1
        if options.keep:
            options.keep.mkdir(parents=True, exist_ok=True)
            shutil.copy(executable, options.keep)
        executable.unlink()
    print(f"{len(seeds) - failures} of {len(seeds)} kernels passed")
    return failures


def positive(text):
    if int(text) <= 0:
        raise ValueError(text)
    return int(text)


def main():
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("--seed", type=positive, default=1 + secrets.randbelow(10**9), help="the first kernel's seed")
    parser.add_argument("--count", type=positive, default=1000, help="how many kernels (default: %(default)s)")
    parser.add_argument(
        "--targets", default=f"sm_75,{CPU_TARGET},wgsl", help="what to build for (default: %(default)s)"
    )
    parser.add_argument("--keep", type=Path, help="a folder for the programs, which run without a compiler")
    parser.add_argument(
        "--sanitize", action="store_true", help="check the generator: run on the host alone, under UBSan"
    )
    parser.add_argument("--source", type=Path, help="run this reproducer instead")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="lanewise-fuzz-") as name:
        folder = Path(name)
        if not options.source:
            return 1 if fuzz(folder, options) else 0
        executable = folder / "reproducer"
        return build(options.source.resolve(), executable, options) or int(bool(run(executable)))


if __name__ == "__main__":
    sys.exit(main())
