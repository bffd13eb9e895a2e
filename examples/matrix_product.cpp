// Multiplies matrices twice, one thread an element and then in tiles, and checks both. See docs/tutorial.md.

#include <lanewise/lanewise.hpp>

#include <cstdint>
#include <cstdio>
#include <vector>

namespace lw = lanewise;

using Matrix = lw::View<const float, 2>;

void multiply(lw::Point<2> at, Matrix a, Matrix b, lw::Disjoint<float> c) {
    const auto [y, x] = at;
    const auto row = a.row(y);
    const auto column = b.column(x).block({0}, row.extent());
    float sum = 0;
    for (std::uint32_t k = 0; k < row.size(); ++k) sum += row[k] * column[k];
    c[at] = sum;
}

constexpr std::uint32_t tile = 16;
constexpr std::uint32_t tiles_in(std::uint32_t size) { return (size + tile - 1) / tile; }

void multiply_in_tiles(lw::Group<tile * tile> group, Matrix a, Matrix b, lw::View<float, 2> c) {
    const auto a_tile = lw::shaped(group.shared<float, tile * tile>(), lw::Extent{tile, tile});
    const auto b_tile = lw::shaped(group.shared<float, tile * tile>(), lw::Extent{tile, tile});
    const std::uint32_t row = group.local_id() / tile;
    const std::uint32_t column = group.local_id() % tile;
    const std::uint32_t y = group.id() / tiles_in(c.extent(1)) * tile + row;
    const std::uint32_t x = group.id() % tiles_in(c.extent(1)) * tile + column;

    float sum = 0;
    for (std::uint32_t first = 0; first < a.extent(1); first += tile) {
        a_tile[row, column] = a.contains(y, first + column) ? a[y, first + column] : 0;
        b_tile[row, column] = b.contains(first + row, x) ? b[first + row, x] : 0;
        group.barrier();  // Both tiles are whole.
        for (std::uint32_t k = 0; k < tile; ++k) sum += a_tile[row, k] * b_tile[k, column];
        group.barrier();  // Everyone has finished with them.
    }
    if (c.contains(y, x)) c[y, x] = sum;
}

/// Small whole numbers, so that sums are exact in any order.
std::vector<float> numbers(std::uint32_t count, std::uint32_t period) {
    std::vector<float> values(count);
    for (std::uint32_t i = 0; i < count; ++i) values[i] = static_cast<float>(i % period) - 3;
    return values;
}

lw::Result<bool> multiply_both_ways() {
    constexpr std::uint32_t rows = 70;
    constexpr std::uint32_t terms = 45;
    constexpr std::uint32_t columns = 90;
    const std::vector<float> left = numbers(rows * terms, 7);
    const std::vector<float> right = numbers(terms * columns, 11);
    std::vector<float> expected(std::size_t{rows} * columns);
    for (std::uint32_t i = 0; i < expected.size(); ++i) {
        for (std::uint32_t k = 0; k < terms; ++k) {
            expected[i] += left[i / columns * terms + k] * right[k * columns + i % columns];
        }
    }

    const lw::Device device = LW_TRY(lw::Device::open());
    const auto a = LW_TRY(lw::shaped(LW_TRY(device.upload(left)), lw::Extent{rows, terms}));
    const auto b = LW_TRY(lw::shaped(LW_TRY(device.upload(right)), lw::Extent{terms, columns}));
    const auto simple = LW_TRY(device.alloc<float>(expected.size()));
    LW_TRY(device.launch(lw::Extent{rows, columns}, lw::kernel<multiply>, a, b, simple));

    const auto tiled = LW_TRY(device.alloc<float>(expected.size()));
    const auto c = LW_TRY(lw::shaped(tiled, lw::Extent{rows, columns}));
    const lw::Groups<tile * tile> groups{tiles_in(rows) * tiles_in(columns)};
    LW_TRY(device.launch(groups, lw::kernel<multiply_in_tiles>, a, b, c));

    const bool agree = LW_TRY(simple.read()) == expected && LW_TRY(tiled.read()) == expected;
    std::printf("both products %s the host's on %s\n", agree ? "match" : "do not match", device.info().name.c_str());
    return agree;
}

int main() {
    const lw::Result<bool> outcome = multiply_both_ways();
    if (!outcome) std::fprintf(stderr, "%s\n", outcome.error().message().c_str());
    return outcome.value_or(false) ? 0 : 1;
}
