"""What the compiler makes of device operations, and what it says of their misuse."""

import re

from harness import CommandTest
from ptx_images import ptxas_complaint

HEAD = """#include <lanewise/lanewise.hpp>
#include <cstdio>
using namespace lanewise;
using Words = Slice<unsigned>;
"""


def program(globals_, *bodies):
    """One kernel in groups for each body, each on a line of its own."""
    launch = "(void)device.launch(Groups<64>{{1}}, []([[maybe_unused]] Group<64> group, Words x) {{ {} }}, words);\n"
    launches = "".join(launch.format(body) for body in bodies)
    return f"{HEAD}{globals_}\nvoid run(Device& device, Buffer<unsigned>& words) {{\n{launches}}}\n"


FIRST_LINE = HEAD.count("\n") + 3


class DeviceOperations(CommandTest):
    def test_ptx_has_the_orders_scopes_clocks_and_memories_asked_for(self):
        wanted = {
            "x[1] = atomic_add(x[0], 1, order::release, scope::system);": ["atom.release.sys.global.add.u32"],
            "x[1] = atomic_max(group.shared<int, 2>()[x[0]], 1, order::acquire, scope::group);": [
                "atom.acquire.cta.shared.max.s32"
            ],
            "x[1] = atomic_compare_exchange(x[0], 1, 2, order::seq_cst);": [
                "fence.sc.gpu",
                "atom.acq_rel.gpu.global.cas.b32",
            ],
            "atomic_min(x.as<double>()[0], 1, order::relaxed, scope::group);": ["atom.relaxed.cta.global.cas.b64"],
            "atomic_store(x[1], atomic_load(x[0], order::acquire), order::release, scope::system);": [
                "ld.acquire.gpu",
                "st.release.sys",
            ],
            "x[0] = 1; atomic_fence(order::acq_rel, scope::group); x[1] = 1; atomic_fence();": [
                "fence.acq_rel.cta",
                "fence.sc.gpu",
            ],
            "x[0] = clock_cycles() + clock_nanoseconds();": ["%clock64", "%globaltimer"],
            "x[0] = 1; group.grid_barrier(); x[1] = x[2];": ["atom.release.gpu", "ld.acquire.gpu", "bar.sync"],
            "x[0] = table[x[1]];": ["ld.global.nc"],
            "x[0] = group.dynamic_shared<unsigned>()[x[1]];": [".extern .shared", "ld.shared"],
            'print("{} {}", x[0], "text");': ["atom.global.add"],
        }
        self.write("k.cpp", program("Constant<unsigned[8]> table;", *wanted))
        listing = self.lanewise("inspect", "k.cpp", "--emit", "ptx").stdout
        images = re.split(r"^// lanewise kernel: .*\n", listing, flags=re.MULTILINE)[1:]
        for (body, instructions), image in zip(wanted.items(), images, strict=True):
            with self.subTest(body):
                for instruction in instructions:
                    self.assertIn(instruction, image)
                self.assertIn(".version 6.3", image)
                self.assertEqual(ptxas_complaint(image.encode()), "")

    def test_an_exported_kernel_has_dynamic_shared_memory_and_nothing_that_needs_the_runtime(self):
        def export(body):
            function = f"void f(Group<64> group, unsigned* x) {{ {body} }}"
            self.write("k.cpp", f"#include <lanewise/export.hpp>\n{HEAD}{function}\nLW_EXPORT_KERNEL(f);\n")
            return "inspect", "k.cpp", "--emit", "ptx"

        body = "x[0] = group.dynamic_shared<unsigned>()[x[1]] + group.shared<unsigned, 8>()[x[2]];"
        image = self.lanewise(*export(body)).stdout
        for part in (".extern .shared", "%dynamic_smem_size", "shared_0[32]"):
            self.assertIn(part, image)
        self.assertEqual(ptxas_complaint(image.encode()), "")
        self.assertIn("runtime", self.refusal(*export('std::printf("%u", x[0]);')))

    def assert_each_line_says(self, messages, wanted):
        for line, phrase in enumerate(wanted.values(), FIRST_LINE):
            self.assertRegex(messages, rf"k\.cpp:{line}:\d+: .*{re.escape(phrase)}")

    def test_webgpu_refuses_what_it_lacks_at_the_line(self):
        wanted = {
            "atomic_add(x[0], 1, order::release);": "ordered atomic",
            "x[0] = 1; atomic_fence(); x[1] = 1;": "memory fence",
            "x[0] = clock_cycles();": "reads a clock",
            "x[0] = 1; group.grid_barrier();": "grid barrier",
        }
        self.write("k.cpp", program("", *wanted))
        self.assert_each_line_says(self.lanewise("inspect", "k.cpp", "--emit", "wgsl").stderr, wanted)

    def test_misuse_is_refused_at_the_line(self):
        wanted = {
            "if (group.id() < x.size()) group.grid_barrier();": "only some of the launch's groups",
            "if (group.local_id() < x.size()) group.grid_barrier();": "only some of a group's threads",
            "Global<unsigned> local; x[0] = *local;": "a Global or a Constant that it does not name",
            "x[0] = *several[x[1]];": "out of an array",
            'print("{}", x.as<const char*>()[0]);': "pointer to host memory",
            'std::printf("%f", x[0]);': "'%f' needs a floating-point number",
            'std::printf("%u %u", x[0]);': "'%u' has no argument",
            "x[0] = plain;": "the global 'plain'",
        }
        self.write("k.cpp", program("Global<unsigned> several[4]; unsigned plain;", *wanted))
        messages = self.refusal("inspect", "k.cpp", "--emit", "ptx")
        self.assert_each_line_says(messages, wanted)
        self.assertIn("lanewise::Global", messages)

    def test_a_format_that_does_not_fit_its_values_does_not_compile(self):
        flaws = {"no value": ["{} {}", "{1}"], "suit": ["{:.2f}", "{:99999}"], "braces": ["{", "}", "{0} {}", "{:{}}"]}
        wanted = {f'print("{each}", x[0]);': flaw for flaw, formats in flaws.items() for each in formats}
        self.write("k.cpp", program("", *wanted))
        self.assert_each_line_says(self.refusal("inspect", "k.cpp", "--emit", "ptx"), wanted)
