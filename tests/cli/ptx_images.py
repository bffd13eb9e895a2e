"""Finds the PTX that a program carries, and assembles it as the driver would."""

import functools
import hashlib
import os
import re
import subprocess
import tempfile
from pathlib import Path

MODULE = re.compile(rb"\.version \d+\.\d+\s+\.target \w+[^\0]*\.entry [^\0]*(?=\0)")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "lanewise/ptxas")
PTXAS = os.environ.get("LANEWISE_PTXAS", "ptxas")


def images_in(program):
    return set(MODULE.findall(program.read_bytes()))


@functools.cache
def ptxas_release():
    return subprocess.run([PTXAS, "--version"], capture_output=True, check=True).stdout


def ptxas_complaint(image):
    """Empty if the image assembles for the architecture that it declares. Only successes are remembered."""
    marker = CACHE / hashlib.sha256(ptxas_release() + image).hexdigest()
    if marker.exists():
        return ""
    architecture = re.search(rb"\.target (\w+)", image)[1].decode()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "image.ptx").write_bytes(image)
        command = [PTXAS, f"-arch={architecture}", "image.ptx"]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        entry = re.search(rb"\.entry (\w+)", image)[1].decode()
        return f"{entry} for {architecture}: status {result.returncode}: {result.stderr}"
    CACHE.mkdir(parents=True, exist_ok=True)
    marker.touch()
    return ""
