import os
import re

from harness import ROOT, CommandTest

NATIVE_CALL = """#include <lanewise/raw/webgpu.hpp>
#include <stdio.h>
int main() {
    const auto device = lanewise::Device::open("webgpu").value();
    const auto buffer = device.alloc<int>(64).value();
    printf("%d", int(wgpuBufferGetSize(lanewise::raw::webgpu_handle(buffer).value().buffer)));
}
"""


class WebGpu(CommandTest):
    def test_a_built_program_finds_an_adapter_and_says_so_where_there_is_none(self):
        self.lanewise("build", ROOT / "examples/wgsl_double.cpp", "-o", "double")
        program = self.folder / "double"
        self.assertNotIn("wgpu", self.execute(os.environ["LANEWISE_READELF"], "--dynamic", program).stdout)
        # A desktop sets XDG_DATA_DIRS, which replaces the folders that Vulkan's loader was built to search.
        for variables in ({}, {"XDG_DATA_DIRS": str(self.folder)}):
            result = self.execute(program, **variables)
            self.assertEqual((result.stdout, result.stderr), ("0 2 4 ... 510 on webgpu:0\n", ""))
        result = self.execute(program, status=1, VK_DRIVER_FILES=str(self.folder / "absent.json"))
        self.assertRegex(result.stderr, r"^webgpu: there is no adapter; .*\n$")

    def test_a_program_may_call_wgpu_native_itself(self):
        self.write("native.cpp", NATIVE_CALL)
        self.assertEqual(self.lanewise("run", "native.cpp").stdout, "256")

    def test_the_benchmark_checks_and_times_each_algorithm(self):
        timed = re.findall(r"^(\w+).* ratio \d", self.lanewise("bench", "wgsl", "--small").stdout, re.MULTILINE)
        self.assertEqual(timed, ["copy", "reduction", "matrix"])
        self.assertIn("webgpu", self.refusal("bench", "wgsl", "--device", "cpu"))
