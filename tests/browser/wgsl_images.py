"""Finds the WGSL that programs carry, and completes it into modules for a browser.

As a script, it checks .wgsl files, C++ files, objects and programs in Chromium.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "fuzz"))
from cached_compiler import BUILD, compile_object
from chromium import find_browser, tint_complaints

COMPLETER = os.environ.get("LANEWISE_COMPLETE_IMAGES", BUILD / "tests/browser/complete_images")

MANIFEST_START = "// lanewise: arguments "
IMAGE = re.compile(re.escape(MANIFEST_START.encode()) + rb"\d+\n[^\0]*@compute[^\0]*(?=\0)")
FIRST_REMARK = re.compile(r"^// (?!lanewise: )(.+)", re.MULTILINE)


def images_in(binary):
    return sorted({image.decode() for image in IMAGE.findall(binary.read_bytes())})


def images_from(source):
    """Compiles a C++ file. `-w` silences Clang, but not the warning that a kernel is left out."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "kernels.o")
        result = compile_object(source, ["--lanewise-targets=wgsl"], output)
        print(result.stderr, end="", file=sys.stderr)
        result.check_returncode()
        return images_in(output)


def browser_modules(owner, images):
    """Each image with no aliasing and with every view aliased, by a name for people."""
    texts = "".join(image + "\0" for image in images)
    completed = subprocess.run([COMPLETER], input=texts, stdout=subprocess.PIPE, text=True, check=True)
    modules = iter(completed.stdout.split("\0"))
    named = {}
    for number, image in enumerate(images):
        remark = FIRST_REMARK.search(image)
        name = f"{owner}, image {number}" + (f" ({remark[1]})" if remark else "")
        named[name], aliased = next(modules), next(modules)
        if aliased != named[name]:
            named[f"{name}, aliased"] = aliased
    return named


def modules_of(file):
    if file.suffix != ".wgsl":
        return browser_modules(file, images_from(file) if file.suffix == ".cpp" else images_in(file))
    text = file.read_text()
    return browser_modules(file, [text]) if text.startswith(MANIFEST_START) else {str(file): text}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--keep", type=Path, help="a folder for the modules that are rejected")
    arguments = parser.parse_args()
    browser = find_browser() or sys.exit("there is no Chromium; install it, or set LANEWISE_CHROMIUM")
    modules = {name: module for file in arguments.files for name, module in modules_of(file).items()}
    complaints = zip(modules, tint_complaints(browser, list(modules.values())), strict=True)
    rejected = [(name, complaint) for name, complaint in complaints if complaint]
    for number, (name, complaint) in enumerate(rejected):
        print(f"{name}:\n{complaint}")
        if arguments.keep:
            arguments.keep.mkdir(parents=True, exist_ok=True)
            (kept := arguments.keep / f"rejected{number}.wgsl").write_text(modules[name])
            print(f"kept as {kept}")
    print(f"{len(modules) - len(rejected)} of {len(modules)} modules are valid")
    return 1 if rejected or not modules else 0


if __name__ == "__main__":
    sys.exit(main())
