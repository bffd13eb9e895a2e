"""The algorithm library, from a user's program and through its benchmark, which checks each result."""

import re

from harness import BUILD, ROOT, CommandTest

PROGRAM = """
#include <lanewise/algo.hpp>
#include <lanewise/lanewise.hpp>
#include <cstdio>
namespace algo = lanewise::algo;

lanewise::Result<void> run() {
    const lanewise::Stream stream = LW_TRY(lanewise::Device::open()).stream();
    const auto x = LW_TRY(stream.upload(std::vector<float>{3, -1, 2, 0}));
    const auto y = LW_TRY(stream.alloc<float>(4));
    LW_TRY(algo::transform(stream, x, x, [](float v) { return v * v; }));
    LW_TRY(algo::sort(stream, x, x));
    const auto square = LW_TRY(algo::matrix(x, lanewise::Extent{2, 2}));
    LW_TRY(algo::gemm(stream, square, square, LW_TRY(algo::matrix(y, lanewise::Extent{2, 2}))));
    for (const float value : LW_TRY(y.read())) std::printf("%g ", value);
    return {};
}
int main() { return run() ? 0 : 1; }
"""


class Algorithms(CommandTest):
    def test_a_program_is_linked_to_the_library_that_it_includes(self):
        self.write("algorithms.cpp", PROGRAM)
        self.assertEqual(self.lanewise("run", "algorithms.cpp").stdout, "4 9 36 85 ")

    def test_each_case_is_right_on_each_device_and_has_a_peer(self):
        peers = re.findall(r'^    "([\w-]+)": ', (ROOT / "bench/algo_peers.py").read_text(), re.MULTILINE)
        for device in [*self.devices(), "check"]:
            with self.subTest(device=device):
                output = self.lanewise("bench", "algo", "--small", "--device", device).stdout
                self.assertCountEqual(re.findall(r"^(\S+) .* ms ", output, re.MULTILINE), peers)

    def test_a_family_is_chosen_and_a_peers_nonsense_is_refused(self):
        arguments = ("bench", "algo", "--small", "--device", "cpu", "--only")
        output = self.lanewise(*arguments, "gemv").stdout
        self.assertEqual(re.findall(r"^(\S+) .* ms ", output, re.MULTILINE), ["gemv", "gemv-transposed"])
        self.assertIn("there is no such case", self.refusal(*arguments, "gem"))
        self.write("a peer.py", "print('dot quickly')")
        self.assertIn("not a name and a figure", self.refusal(*arguments, "dot", "--peer", "a peer.py"))

    def test_the_examples_of_tiles_are_right_on_each_device(self):
        for device in [*self.devices(), "check"]:
            with self.subTest(device=device):
                product = self.execute(BUILD / "examples/tile_product", LANEWISE_DEVICE=device).stdout
                self.assertEqual(product, "the last element is 20\n")
                softmax = self.execute(BUILD / "examples/tile_softmax", LANEWISE_DEVICE=device).stdout
                self.assertEqual(softmax, "100 rows add up to 100.000\n")
