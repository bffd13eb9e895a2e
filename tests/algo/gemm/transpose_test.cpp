#include <lanewise/algo/transpose.hpp>

#include "algo/gemm/matrices.hpp"

namespace lanewise::test {
namespace {

TEMPLATE_TEST_CASE("transpose moves each element, between any layouts", "[transpose]", std::int8_t, half, float,
                   double) {
    const Device device = GENERATE(every_device());
    const Extent<3> extents[] = {{1, 0, 3}, {1, 1, 1}, {2, 31, 33}, {1, 64, 63}, {3, 65, 131}};
    const Storage storages[] = {{}, {true, 3, 1}, {false, 1, 0, 2}};
    for (std::size_t i = 0; i < std::size(extents) * 3; ++i) {
        CAPTURE(i);
        const Extent<3> extent = extents[i / 3];
        Mirrored<TestType> in(device, extent, storages[i % 3], 1);
        Mirrored<TestType> out(device, {extent[0], extent[2], extent[1]}, storages[(i + i / 3) % 3], 2);
        must(algo::transpose(device.stream(), in.matrix, out.matrix));
        in.for_each([&](double element, auto batch, auto row, auto column) { out[batch, column, row] = element; });
        CHECK(got(out.buffer) == out.values);
    }
}

TEST_CASE("transpose refuses bad arguments", "[transpose]") {
    const Device device = GENERATE(every_device());
    const auto of = [&](Extent<3> extent) { return Mirrored<float>(device, extent, {}, 1).matrix; };
    CHECK(std::string(error_of(algo::transpose(device.stream(), of({1, 2, 3}), of({1, 2, 3}))).message())
              .starts_with("transpose: in is 2x3 and out is 2x3"));
    const auto square = of({1, 2, 2});
    CHECK(std::string(error_of(algo::transpose(device.stream(), square, square)).message()).contains("overlaps"));
}

TEST_CASE("transpose reaches beyond 4 GiB", "[transpose][huge]") {
    const Device device = GENERATE(every_device());
    skip_unless_huge_fits(device);
    const Values row = draw<bfloat16>(4099, 1);
    const Extent extent{huge_count / row.size(), row.size()};
    const auto in = must(algo::matrix(repeated<bfloat16>(device, row, extent.count()), extent));
    const auto out = must(algo::matrix(must(device.alloc<bfloat16>(extent.count())), Extent{extent[1], extent[0]}));
    must(algo::transpose(device.stream(), in, out));
    CHECK(last_of(out.elements(), extent[0]) == Values(extent[0], row.back()));
}

}  // namespace
}  // namespace lanewise::test
