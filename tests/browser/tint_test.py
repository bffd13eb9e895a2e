"""Every WGSL kernel and shader must also satisfy Tint, which is stricter than wgpu-native's compiler."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from chromium import find_browser, tint_complaints
from harness import BUILD, LANEWISE, ROOT, SHARED
from kernels import program
from ptx_test import is_binary
from wgsl_images import browser_modules, images_from, images_in

FUZZER_SEEDS = range(1001, 1061)
DIVERGENT_BARRIER = """
@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) thread: u32) {
    if thread > 3u { return; }
    workgroupBarrier();
}
"""


def built_modules():
    modules, seen = {}, set()
    for file in sorted(filter(is_binary, BUILD.rglob("*"))):
        fresh = [image for image in images_in(file) if image not in seen]
        seen.update(fresh)
        modules |= browser_modules(file, fresh)
    return modules


def generated_modules():
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "generated.cpp")
        source.write_text(program(FUZZER_SEEDS))
        return browser_modules("the fuzzer", images_from(source))


def drawing_modules():
    sources = subprocess.check_output(BUILD / "tests/browser/scene_shaders", text=True).split("\0")[:-1]
    modules = {f"scene shader {number}": source for number, source in enumerate(sources)}
    shaders = ROOT / "src/gfx/shaders"
    return modules | {"mipmap": (shaders / "full_screen.wgsl").read_text() + (shaders / "mipmap.wgsl").read_text()}


class Tint(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        """Compiles the modules of all the cases in one run of the browser."""
        browser = find_browser()
        if browser is None:
            raise unittest.SkipTest("no Chromium on the path; install it, or set LANEWISE_CHROMIUM")
        cls.modules = {
            "divergent": {"divergent": DIVERGENT_BARRIER},
            "built": built_modules(),
            "drawing": drawing_modules(),
            "generated": generated_modules(),
        }
        cls.acceptance = sorted(SHARED.glob("acceptance/runs/*.cpp"))
        cls.modules |= {source: browser_modules(source, images_from(source)) for source in cls.acceptance}
        named = {name: module for modules in cls.modules.values() for name, module in modules.items()}
        cls.complaints = dict(zip(named, tint_complaints(browser, list(named.values())), strict=True))
        print(f"compiled {len(named)} modules")

    def assert_valid(self, key):
        self.assertTrue(self.modules[key], f"found no WGSL for {key}")
        rejected = [f"{name}:\n{self.complaints[name]}" for name in self.modules[key] if self.complaints[name]]
        self.assertFalse(len(rejected), "modules are rejected:\n" + "\n".join(rejected))

    def test_a_barrier_after_a_divergent_return_is_rejected(self):
        self.assertIn("uniform control flow", self.complaints["divergent"])

    def test_every_image_in_every_program_and_shared_library_is_valid(self):
        if not self.modules["built"]:
            self.skipTest("this build leaves out the wgsl target")
        for binary in (LANEWISE, BUILD / "examples/vector_add", BUILD / "examples/group_sum"):
            self.assertTrue(images_in(binary), f"found no WGSL in {binary}")
        self.assert_valid("built")

    def test_the_renderers_shaders_are_valid(self):
        self.assert_valid("drawing")

    def test_generated_kernels_are_valid(self):
        self.assertGreaterEqual(len(self.modules["generated"]), len(FUZZER_SEEDS))
        self.assert_valid("generated")

    def test_the_acceptance_programs_kernels_are_valid(self):
        if not SHARED.is_dir():
            self.skipTest(f"no shared test material at {SHARED}; set LANEWISE_SHARED")
        self.assertTrue(self.acceptance)
        for source in self.acceptance:
            with self.subTest(source=source.name):
                self.assert_valid(source)
