// y = relu(x · wᵀ + bias) in one kernel: wgmma and tensor copies on Hopper, mma on Ampere, plain arithmetic elsewhere.

#include <lanewise/lanewise.hpp>
#include <lanewise/tile.hpp>

#include <cstdio>
#include <vector>

namespace lw = lanewise;
namespace tile = lw::tile;

struct Blocks {
    tile::Shared<lw::half, 64, 64> x, w;
};

void linear(lw::Group<128> group, tile::Source<lw::half> x, tile::Source<lw::half> w, lw::View<const float, 2> bias,
            lw::View<float, 2> y) {
    const std::uint32_t across = (w.rows() + 63) / 64;
    const std::uint32_t top = group.id() / across * 64;
    const std::uint32_t left = group.id() % across * 64;
    const std::uint32_t steps = (x.columns() + 63) / 64;
    auto blocks = tile::pipeline<Blocks>(group, steps, [&](auto& load, Blocks& stage, std::uint32_t step) {
        load(stage.x, x, top, step * 64);
        load(stage.w, w, left, step * 64);
    });
    tile::Tile<float, 64, 64, tile::Fragments<128>> sums{};
    for (std::uint32_t step = 0; step < steps; ++step) {
        const Blocks& stage = blocks.next();
        tile::mma(group, sums, stage.x, tile::transposed(stage.w));
    }
    const auto offsets = tile::load<tile::Tile<float, 1, 64, tile::Fragments<128>>>(group, bias, 0, left);
    tile::store(group, y, top, left, tile::map([](float v) { return v > 0 ? v : 0; }, sums + offsets));
}

lw::Result<void> run() {
    const lw::Device device = LW_TRY(lw::Device::open());
    const auto filled = [&](auto value, lw::Extent<2> size) {
        return device.upload(std::vector(size.count(), value)).and_then([&](auto all) {
            return lw::shaped(all, size);
        });
    };
    const auto x = LW_TRY(tile::source(LW_TRY(filled(lw::half(0.5F), {100, 200}))));
    const auto w = LW_TRY(tile::source(LW_TRY(filled(lw::half(0.25F), {70, 200}))));
    const auto y = LW_TRY(filled(0.F, {100, 70}));
    LW_TRY(device.launch(lw::Groups<128>{2 * 2}, lw::kernel<linear>, x, w, LW_TRY(filled(-5.F, {1, 70})), y));
    std::printf("the last element is %g\n", LW_TRY(y.elements().read()).back());
    return {};
}

int main() {
    const lw::Result<void> result = run();
    if (!result) std::fprintf(stderr, "%s\n", result.error().message().c_str());
    return result ? 0 : 1;
}
