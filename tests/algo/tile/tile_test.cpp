#include <lanewise/lanewise.hpp>
#include <lanewise/tile.hpp>

#include "algo/arrays.hpp"

namespace lanewise::test {
namespace {

template <class Held, class T>
void move_block(Group<Held::Layout::threads> group, View<const T, 2> from, View<T, 2> to, std::uint32_t top,
                std::uint32_t left) {
    tile::store(group, to, 0, 0, tile::load<Held>(group, from, top, left, 7) + 1.F);
}

using Striped = tile::Tile<float, 8, 128, tile::Stripes<64>>;
using Fragmented = tile::Tile<float, 32, 96, tile::Fragments<64>>;

TEMPLATE_TEST_CASE("a tile's loads and stores are masked at every edge", "[tile]", (std::pair<Striped, float>),
                   (std::pair<Fragmented, half>)) {
    using Held = TestType::first_type;
    using T = TestType::second_type;
    const Device device = GENERATE(every_device());
    const std::uint32_t columns = GENERATE(1, 37, 88, 136);
    const std::uint32_t left = GENERATE(0, 3, 8, -8);
    const Extent extent{11, columns};
    const Values values = draw<T>(extent.count(), 1);
    const auto to = put<T>(device, Values(extent.count()), extent);
    const std::uint32_t top = left == 3 ? -2 : 5;
    must(device.launch(Groups<64>{1}, kernel<move_block<Held, T>>, put<T>(device, values, extent), to, top, left));
    Values expected(values.size());
    for (std::uint32_t i = 0; i < expected.size(); ++i) {
        const std::uint32_t row = top + i / columns;
        const std::uint32_t column = left + i % columns;
        if (i / columns >= Held::rows || i % columns >= Held::columns) continue;
        expected[i] = T(static_cast<float>(row < 11 && column < columns ? values[row * columns + column] : 7) + 1);
    }
    CHECK(got(to) == expected);
}

template <class Layout>
void summarise_rows(Group<128> group, View<const float, 2> from, View<float, 2> to) {
    const auto block = tile::load<tile::Tile<float, 64, 128, Layout>>(group, from, 0, 0);
    const auto weights = tile::load<tile::Tile<float, 1, 128, Layout>>(group, from, 0, 0);
    tile::store(group, to, 0, 0, tile::row_sum(group, block * weights));
    tile::store(group, to, 0, 1, tile::row_max(group, block));
}

TEMPLATE_TEST_CASE("rows reduce in every layout", "[tile]", tile::Fragments<128>, (tile::Stripes<128, 16, 8>),
                   (tile::Stripes<128, 64, 2>)) {
    const Device device = GENERATE(every_device());
    const Values values = draw<float>(64 * 128, 1);
    const auto to = put<float>(device, poison(128), Extent{64, 2});
    must(device.launch(Groups<128>{1}, kernel<summarise_rows<TestType>>, put<float>(device, values, Extent{64, 128}),
                       to));
    Values expected(128);
    for (std::size_t i = 0; i < values.size(); ++i) {
        expected[i / 128 * 2] += values[i] * values[i % 128];
        expected[i / 128 * 2 + 1] = std::max(expected[i / 128 * 2 + 1], values[i]);
    }
    CHECK(worst_error(got(to), expected) <= tolerance<float>);
}

template <class T>
struct Squares {
    tile::Shared<T, 64, 64> a, b;
};
using Square = tile::Tile<float, 64, 64, tile::Fragments<128>>;

/// With `x` the first block of `a`, and `y` of `b`: each order of the factors.
void multiply_every_way(Group<128> group, tile::Source<half> a, View<const half, 2> b, View<float, 2> out) {
    auto& blocks = tile::shared<Squares<half>>(group);
    tile::load(group, blocks.a, a, 0, 0);
    tile::store(group, blocks.b, tile::load<Square>(group, b, 0, 0));
    Square sums{};
    tile::mma(group, sums, blocks.a, blocks.b);
    tile::mma(group, sums, tile::transposed(blocks.a), tile::transposed(blocks.b));
    tile::mma(group, sums, tile::load<Square>(group, b, 0, 0), blocks.a);
    tile::store(group, out, 0, 0, sums);
}

TEST_CASE("mma takes factors either way round, and from registers", "[tile]") {
    const Device device = GENERATE(every_device());
    const Extent extent{64, 64};
    const Values a = draw<half>(extent.count(), 1);
    const Values b = draw<half>(extent.count(), 2);
    const auto out = put<float>(device, poison(a.size()), extent);
    must(device.launch(Groups<128>{1}, kernel<multiply_every_way>, must(tile::source(put<half>(device, a, extent))),
                       put<half>(device, b, extent), out));
    Values expected(a.size());
    for (std::size_t n = 0; n < 64 * 64 * 64; ++n) {
        const std::size_t i = n / 4096, j = n / 64 % 64, k = n % 64;
        expected[i * 64 + j] +=
            a[i * 64 + k] * b[k * 64 + j] + a[k * 64 + i] * b[j * 64 + k] + b[i * 64 + k] * a[k * 64 + j];
    }
    CHECK(worst_error(got(out), expected) <= tolerance<float>);
}

/// Adds up the first `taken` blocks along `from`. With gathers, each block's rows are reversed.
template <tile::Loads Kind>
void sum_blocks(Group<64> group, tile::Source<float> from, Slice<const float> flat, std::uint32_t taken,
                View<float, 2> out) {
    using Block = tile::Shared<float, 64, 32>;
    auto blocks = tile::pipeline<Block, tile::Depth{3, 3}, Kind>(
        group, (from.columns() + 31) / 32, [&](auto& load, Block& block, std::uint32_t step) {
            if constexpr (Kind == tile::Loads::blocks) {
                load(block, from, 0, step * 32);
            } else {
                load.gather(block, flat, [&](std::uint32_t row, std::uint32_t column) {
                    const bool exists = 63 - row < from.rows() && step * 32 + column < from.columns();
                    return exists ? (63 - row) * from.columns() + step * 32 + column : tile::absent;
                });
            }
        });
    tile::Tile<float, 64, 32, tile::Stripes<64, 8>> sums{};
    for (std::uint32_t step = 0; step < taken; ++step) {
        const Block& block = blocks.next();
        sums.for_each([&](float& sum, std::uint32_t row, std::uint32_t column) { sum += block[row, column]; });
    }
    tile::store(group, out, 0, 0, sums);
}

TEST_CASE("a pipeline gives its steps in order, with zeros beyond the source, and may be left early", "[tile]") {
    const Device device = GENERATE(every_device());
    const std::uint32_t columns = GENERATE(4, 64, 236);
    const bool is_gathered = GENERATE(false, true);
    const std::uint32_t steps = (columns + 31) / 32;
    const Values values = draw<float>(61 * columns, 1);
    const auto from = put<float>(device, values, Extent{61, columns});
    const auto out = put<float>(device, poison(64 * 32), Extent{64, 32});
    const auto run = [&](std::uint32_t taken) -> Result<void> {
        const auto source = must(tile::source(from));
        LW_TRY(is_gathered ? device.launch(Groups<64>{1}, kernel<sum_blocks<tile::Loads::gathers>>, source,
                                           from.elements(), taken, out)
                           : device.launch(Groups<64>{1}, kernel<sum_blocks<tile::Loads::blocks>>, source,
                                           from.elements(), taken, out));
        return device.stream().wait();
    };
    for (const std::uint32_t taken : {steps, steps / 2}) {
        must(run(taken));
        Values expected(64 * 32);
        for (std::size_t i = 0; i < values.size(); ++i) {
            const std::size_t row = is_gathered ? 63 - i / columns : i / columns;
            if (i % columns / 32 < taken) expected[row * 32 + i % columns % 32] += values[i];
        }
        CHECK(worst_error(got(out), expected) <= tolerance<float>);
    }
    CHECK(error_of(run(steps + 1)).kind() == ErrorKind::kernel_fault);
}

TEST_CASE("a source names the alignment that it lacks", "[tile]") {
    const Device device = GENERATE(every_device());
    const auto refusal = [](const auto& array) { return std::string(error_of(tile::source(array)).message()); };
    CHECK(refusal(put<half>(device, Values(12), Extent{2, 6})).contains("a row is 12 bytes"));
    CHECK(refusal(put<half>(device, Values(16), Extent{2, 8}, 1)).contains("the first element"));
    CHECK(refusal(must(put<half>(device, Values(24), Extent{2, 12}).block({0, 0}, {2, 8})))
              .contains("a stride is 24 bytes"));
    CHECK(refusal(put<half>(device, {}, Extent{0, 8})).contains("a side is 0"));
}

}  // namespace
}  // namespace lanewise::test
