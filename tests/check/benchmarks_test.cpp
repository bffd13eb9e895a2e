// The kernels of `lanewise bench wgsl`, which itself runs only on WebGPU. The command's tests run the other benchmarks.

#include "check/report.hpp"
#include "cli/bench/wgsl_kernels.hpp"

#include <numeric>

namespace lanewise::test {

TEST_CASE("the WGSL benchmark's kernels are clean under check", "[check]") {
    using namespace cli::bench_wgsl;
    constexpr Word side = 2 * tile;
    constexpr Word quads = side * side / 4;
    const Device device = checker();
    const auto a = must(cli::random_values<cli::Quad>(device, quads, cli::left_seed));
    const auto b = must(cli::random_values<cli::Quad>(device, quads, cli::right_seed));
    const auto c = must(device.alloc<cli::Quad>(quads));

    must(device.launch(quads, kernel<copy>, a, c));
    CHECK(must(c.read()) == must(a.read()));

    const auto sums = must(device.alloc<float>(3));
    must(device.launch(Groups<threads>{3}, kernel<reduce>, a, sums, quads));
    float total = 0;
    for (Word index = 0; index < 4 * quads; ++index) total += cli::element(index, cli::left_seed);
    const std::vector<float> found = must(sums.read());
    CHECK(std::reduce(found.begin(), found.end()) == total);

    must(device.launch(Groups<threads>{4}, kernel<multiply>, a, b, c, side));
    CHECK(cli::is_product(must(c.read()), side));
}

}  // namespace lanewise::test
