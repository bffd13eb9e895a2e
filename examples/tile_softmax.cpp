// A fused softmax on tiles: each row is read once and written once.

#include <lanewise/lanewise.hpp>
#include <lanewise/tile.hpp>

#include <cmath>
#include <cstdio>
#include <numeric>
#include <vector>

namespace lw = lanewise;
namespace tile = lw::tile;

/// Eight rows of up to 1,024 columns, a subgroup to each.
using Rows = tile::Tile<float, 8, 1024, tile::Stripes<256>>;

void softmax(lw::Group<256> group, lw::View<const float, 2> in, lw::View<float, 2> out) {
    const std::uint32_t top = group.id() * Rows::rows;
    const Rows x = tile::load<Rows>(group, in, top, 0, -INFINITY);
    const Rows powers = tile::map([](float v) { return std::exp(v); }, x - tile::row_max(group, x));
    tile::store(group, out, top, 0, powers / tile::row_sum(group, powers));
}

lw::Result<void> run() {
    const lw::Extent size{100, 1000};
    std::vector<float> values(size.count());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i % 7);

    const lw::Device device = LW_TRY(lw::Device::open());
    const auto in = LW_TRY(lw::shaped(LW_TRY(device.upload(values)), size));
    const auto out = LW_TRY(lw::shaped(LW_TRY(device.alloc<float>(size.count())), size));
    LW_TRY(device.launch(lw::Groups<256>{(size[0] + Rows::rows - 1) / Rows::rows}, lw::kernel<softmax>, in, out));

    const std::vector<float> result = LW_TRY(out.elements().read());
    std::printf("100 rows add up to %.3f\n", std::accumulate(result.begin(), result.end(), 0.0));
    return {};
}

int main() {
    const lw::Result<void> result = run();
    if (!result) std::fprintf(stderr, "%s\n", result.error().message().c_str());
    return result ? 0 : 1;
}
