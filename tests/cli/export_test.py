import re

from harness import ROOT, CommandTest
from ptx_images import ptxas_complaint

HEAD = "#include <lanewise/export.hpp>\n#include <lanewise/lanewise.hpp>\nnamespace lw = lanewise;\n"


class Export(CommandTest):
    def export(self, source, *flags):
        self.write("a.cpp", HEAD + source)
        return self.lanewise("inspect", "a.cpp", "--emit", "ptx", *flags)

    def refused(self, source, *flags):
        self.write("a.cpp", HEAD + source)
        return self.refusal("inspect", "a.cpp", "--emit", "ptx", *flags)

    def test_the_example_is_one_module_with_plain_parameters_for_the_named_architecture(self):
        for architecture in ("sm_75", "sm_89", "sm_110f", "sm_120a"):
            with self.subTest(architecture):
                source = ROOT / "examples/export_add.cpp"
                self.lanewise("inspect", source, "--emit", "ptx", "--arch", architecture, "-o", "add.ptx")
                ptx = (self.folder / "add.ptx").read_text()
                self.assertEqual(re.findall(r"\.target (\w+)", ptx), [architecture])
                self.assertEqual(re.findall(r"\.entry (\w+)", ptx), ["add"])
                self.assertEqual(re.findall(r"^\s*\.param (\.\w+)", ptx, re.MULTILINE), [".u64"] * 3 + [".u32"])
                self.assertNotIn(".extern", ptx)
                self.assertEqual(ptxas_complaint(ptx.encode()), "")

    def test_exports_share_the_lowest_architecture_that_serves_all_and_launches_are_left_out(self):
        result = self.export("""
            #include <cmath>
            void sine(float* x) { *x = std::sin(*x); }
            void ampere(lw::Group<32> group, int* x) {
                lw::target::only<lw::target::Feature::sm_80>();
                const auto row = group.dynamic_shared<int>();
                row[group.local_id()] = x[group.global_id()];
                group.barrier();
                lw::atomic_add(*x, row[0]);
            }
            LW_EXPORT_KERNEL(sinf, sine);
            LW_EXPORT_KERNEL(ampere);
            void launched(lw::Index) {}
            int main() { return !lw::Device::open()->launch(1, lw::kernel<launched>); }
        """)
        self.assertEqual(re.findall(r"\.target (\w+)", result.stdout), ["sm_80"])
        self.assertEqual(re.findall(r"\.entry (\w+)", result.stdout), ["sinf", "ampere"])
        self.assertIn("'launched' is left out", result.stderr)
        self.assertEqual(ptxas_complaint(result.stdout.encode()), "")

    def test_the_resources_of_an_export_are_listed(self):
        table = self.lanewise("inspect", ROOT / "examples/export_add.cpp", "--arch", "sm_86").stdout
        self.assertRegex(table, r"\nsm_86 .* add\n$")

    def test_what_cannot_stand_alone_is_refused(self):
        cases = {
            "a.cpp:4:.*the global 'gain'": "float gain; void f(float* x) { *x *= gain; }",
            "only some of a group's threads": (
                "void f(lw::Group<64> group) { if (lw::cuda::thread_index().x < 3) group.barrier(); }"
            ),
            "48 KiB": "void f(lw::Group<1> g, int* x) { auto s = g.shared<int, 20000>(); s[x[0]] = 1; *x = s[x[1]]; }",
            "need Lanewise's runtime": 'void f(int x) { lw::print("{}", x); }',
            "pointers and plain values": "void f(float& x) { x = 1; }",
            "another kernel has that name": "void f() {} namespace b { void f() {} LW_EXPORT_KERNEL(f); }",
        }
        for message, source in cases.items():
            with self.subTest(message):
                self.assertRegex(self.refused(source + "\nLW_EXPORT_KERNEL(f);", "--arch", "sm_75"), message)
