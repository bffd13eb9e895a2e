"""What `inspect` counts, and what the PTX tells NVIDIA's tools about its source."""

import re

from harness import LANEWISE, ROOT, CommandTest
from ptx_images import images_in, ptxas_complaint

KERNELS = """#include <lanewise/lanewise.hpp>
using lanewise::Disjoint, lanewise::Group, lanewise::Groups, lanewise::Index, lanewise::Slice, lanewise::kernel;
template <unsigned Words>
void mirror(Group<64> group, Slice<int> x) {
    auto staged = group.shared<int, Words>();
    staged[x[group.local_id()]] = 1;
    group.barrier();
    x[group.local_id()] = staged[x[0]];
}
void crowded(Group<1024> group, Slice<int> x) {
    lanewise::target::only<lanewise::target::Feature::sm_90>();
    lanewise::launch_bounds<2>();
    int kept[64];
    LW_UNROLL for (int i = 0; i < 64; ++i) kept[i] = x[i * 1024 + group.local_id()];
    group.barrier();
    LW_UNROLL for (int i = 0; i < 64; ++i) x[i * 1024 + 1023 - group.local_id()] = kept[i];
}
template <class T>
bool fill(const lanewise::Device& device, const lanewise::Buffer<T>& x) {
    return !device.launch(4, [](Index i, Disjoint<T> out) { out[i] = 1; }, x);
}
int main() {
    const auto device = lanewise::Device::open().value();
    const auto x = device.alloc<int>(4).value();
    return fill(device, x) || !device.launch(Groups<64>{1}, kernel<mirror<100>>, x) ||
           !device.launch(Groups<64>{1}, kernel<mirror<15000>>, x) ||
           !device.launch(Groups<1024>{1}, kernel<crowded>, x);
}
"""
COLUMNS = "threads", "registers", "stores", "loads", "stack", "shared"


class Resources(CommandTest):
    def table(self, *arguments):
        self.write("a.cpp", KERNELS)
        rows = (line.split(None, 7) for line in self.lanewise("inspect", "a.cpp", *arguments).stdout.splitlines()[1:])
        return {(row[7], row[0]): dict(zip(COLUMNS, map(int, row[1:7]), strict=True)) for row in rows}

    def test_by_default_each_kernel_is_counted_for_each_architecture(self):
        table = self.table()
        portable = "lambda at a.cpp:20", "mirror<100U>", "mirror<15000U>"
        expected = {(name, target) for name in portable for target in ("sm_75", "sm_80", "sm_90")}
        self.assertEqual(set(table), expected | {("crowded", "sm_90")})
        for name, shared in zip(portable, (0, 400, 60000), strict=True):
            row = table[name, "sm_80"]
            self.assertEqual((row["shared"], row["stores"], row["loads"], row["stack"]), (shared, 0, 0, 0))
            self.assertIn(row["registers"], range(4, 33))
        # Two groups of 1,024 threads share 65,536 registers, so half of the 64 values at least have to spill.
        crowded = table["crowded", "sm_90"]
        self.assertEqual((crowded["threads"], crowded["registers"]), (1024, 32))
        self.assertGreaterEqual(min(crowded["stores"], crowded["loads"], crowded["stack"]), 32 * 4)

    def test_one_architecture_can_be_named(self):
        table = self.table("--emit", "resources", "--arch", "sm_80")
        self.assertEqual([target for _, target in table], ["sm_80"] * 3)

    def test_ptx_has_readable_entries_and_whole_paths(self):
        self.write('my "source"/a.cpp', KERNELS)
        ptx = self.lanewise("inspect", 'my "source"/a.cpp', "--emit", "ptx").stdout
        entries = re.findall(r"\.entry (\w+)_kernel\d+\(", ptx)
        self.assertCountEqual(entries, ["fill_int_lambda_at_a_cpp_20", "mirror_100U", "mirror_15000U", "crowded"])
        self.assertEqual(set(re.findall(r'\.file\s+\d+ "(.*)"', ptx)), {f"{self.folder}/my ?source?/a.cpp"})
        first = ptx.split("// lanewise kernel: ")[1].partition("\n")[2]
        self.assertRegex(first, r"\.loc\s+1 20 ")
        self.assertFalse(ptxas_complaint(first.encode()))

    def test_doctor_knows_the_newest_ptx_that_the_command_holds(self):
        newest = max(re.search(rb"\.version (\d)\.(\d)", image).groups() for image in images_in(LANEWISE))
        source = (ROOT / "src/cli/doctor/diagnosis.hpp").read_text()
        self.assertIn(f"shipped_ptx_version = {b''.join(newest).decode()};", source)
