#include "algo/convolution/implicit.hpp"

#include "algo/convolution/pixel_source.hpp"
#include "algo/convolution/tuning.hpp"

#include <lanewise/detail/algo/arguments.hpp>
#include <lanewise/kernel.hpp>
#include <lanewise/tile.hpp>

#include <algorithm>

namespace lanewise::algo::detail {
namespace {

constexpr std::uint32_t threads = convolution_threads;
constexpr std::uint32_t depth = 64;
static_assert(Patches::absent == tile::absent);

template <class T, ConvolutionTuning Tuning>
struct Stage {
    tile::Shared<T, Tuning.pixels, depth> patches;
    tile::Shared<T, Tuning.outputs, depth> filters;
};

/// Blocks that share their pixels are neighbours.
template <ConvolutionTuning Tuning>
struct Blocks {
    Blocks(const Patches& patches, std::uint32_t outputs)
        : across(divide_up(outputs, Tuning.outputs)),
          count(std::uint64_t{across} * divide_up(patches.rows(), Tuning.pixels)) {}
    [[nodiscard]] std::uint32_t top(std::uint32_t block) const { return block / across * Tuning.pixels; }
    [[nodiscard]] std::uint32_t left(std::uint32_t block) const { return block % across * Tuning.outputs; }

    std::uint32_t across;
    std::uint64_t count;
};

template <ConvolutionTuning Tuning, class T>
void multiply_block(auto team, auto& stages, std::uint32_t steps, View<const T, 2> bias, View<T, 2> y,
                    std::uint32_t top, std::uint32_t left) {
    tile::Tile<float, Tuning.pixels, Tuning.outputs, tile::Fragments<threads>> sums{};
    LW_UNROLL_BY(1)
    for (std::uint32_t step = 0; step < steps; ++step) {
        const Stage<T, Tuning>& stage = stages.next();
        tile::mma(team, sums, stage.patches, tile::transposed(stage.filters));
    }
    if (bias.extent()[0] != 0) {
        sums = sums + tile::load<tile::Tile<float, 1, Tuning.outputs, tile::Fragments<threads>>>(team, bias, 0, left);
    }
    tile::store(team, y, top, left, sums);
}

/// The threads find each 16 bytes of the patches themselves. `filters` is one matrix.
template <class T, ConvolutionTuning Tuning>
void gather_and_multiply(Group<threads> group, Patches patches, Blocks<Tuning> blocks, Slice<const T> x,
                         tile::Source<T> filters, View<const T, 2> bias, View<T, 2> y) {
    target::only<target::Feature::sm_80, target::Feature::check>();
    launch_bounds<2>();
    const std::uint32_t top = blocks.top(group.id());
    const std::uint32_t left = blocks.left(group.id());
    // A gather gives each thread the same rows at every step, one of each `band`.
    constexpr std::uint32_t band = threads / 8;
    Patch own[Tuning.pixels / band];
    LW_UNROLL
    for (std::uint32_t i = 0; i < Tuning.pixels / band; ++i)
        own[i] = patches.patch(top + i * band + group.local_id() / 8);

    const std::uint32_t steps = divide_up(patches.columns(), depth);
    auto stages = tile::pipeline<Stage<T, Tuning>, Tuning.stages, tile::Loads::gathers>(
        group, steps, [&](auto& load, Stage<T, Tuning>& stage, std::uint32_t step) {
            load.gather(stage.patches, x, [&](std::uint32_t row, std::uint32_t column) {
                const std::uint32_t inner = step * depth + column;
                return patches.locate(own[row / band], inner / patches.channels, inner % patches.channels);
            });
            load(stage.filters, filters, left, step * depth);
        });
    multiply_block<Tuning>(group, stages, steps, bias, y, top, left);
}

/// The engine walks the images, and a group stays for many blocks. `filters` has a matrix for each tap.
template <class T, ConvolutionTuning Tuning>
void walk_and_multiply(Group<threads + tile::loader_threads> group, Patches patches, Blocks<Tuning> blocks,
                       PixelSource<T> x, tile::Source<T> filters, View<const T, 2> bias, View<T, 2> y) {
    target::only<target::Feature::sm_90a>();
    const auto fill = [&, block = group.id(), first = patches.patch(blocks.top(group.id())),
                       left = blocks.left(group.id()), down = 0U, across = 0U,
                       channel = 0U](auto& load, Stage<T, Tuning>& stage, std::uint32_t /*step*/) mutable {
        load.by_engine(stage.patches, [&](sm90::Barrier& landed) {
            x.load(&stage.patches, first, channel, patches.down.reach_of(down), patches.across.reach_of(across),
                   landed);
        });
        load(stage.filters, filters.matrix(down * patches.across.taps + across), left, channel);
        channel += depth;
        if (channel < patches.channels) return;
        channel = 0;
        if (++across < patches.across.taps) return;
        across = 0;
        if (++down < patches.down.taps) return;
        down = 0;
        block += group.count();
        first = patches.patch(blocks.top(block));
        left = blocks.left(block);
    };
    const auto count = static_cast<std::uint32_t>(blocks.count);
    const std::uint32_t steps = patches.taps() * divide_up(patches.channels, depth);
    tile::with_loader<threads, Stage<T, Tuning>, Tuning.stages>(
        group, divide_up(count - group.id(), group.count()) * steps, fill, [&](auto team, auto& stages) {
            for (std::uint32_t block = group.id(); block < count; block += group.count()) {
                multiply_block<Tuning>(team, stages, steps, bias, y, blocks.top(block), blocks.left(block));
            }
        });
}

template <ConvolutionTuning Walk, ConvolutionTuning Gather, class T>
Result<void> launch(const Stream& stream, const DeviceInfo& device, const Convolution<T>& job) {
    const Patches& patches = job.patches;
    const auto bias = LW_TRY(shaped(job.bias, Extent{job.bias.size() / job.outputs, job.outputs}));
    const auto y = LW_TRY(shaped(job.y, Extent{patches.rows(), job.outputs}));
    if (device.compute_capability == 90 && patches.channels >= least_walked_channels && engine_can_walk(patches.down) &&
        engine_can_walk(patches.across)) {
        const Blocks<Walk> blocks(patches, job.outputs);
        const tile::detail::Stack by_tap{{1, patches.taps(), job.outputs, patches.channels},
                                         {0, patches.channels, patches.columns()}};
        return stream.launch(
            Groups<threads + tile::loader_threads>{std::min<std::uint64_t>(blocks.count, device.compute_units)},
            kernel<walk_and_multiply<T, Walk>>, patches, blocks, LW_TRY(pixel_source(job.x, patches, Walk.pixels)),
            LW_TRY(tile::detail::source_over(job.filters, by_tap)), bias, y);
    }
    const Blocks<Gather> blocks(patches, job.outputs);
    return stream.launch(Groups<threads>{blocks.count}, kernel<gather_and_multiply<T, Gather>>, patches, blocks, job.x,
                         LW_TRY(tile::source(LW_TRY(shaped(job.filters, Extent{job.outputs, patches.columns()})))),
                         bias, y);
}

}  // namespace

template <class T>
Result<void> convolve_implicitly(const Stream& stream, const DeviceInfo& device, const Convolution<T>& job) {
    return job.outputs <= narrow_walk.outputs ? launch<narrow_walk, narrow_gather>(stream, device, job)
                                              : launch<wide_walk, wide_gather>(stream, device, job);
}

template decltype(convolve_implicitly<half>) convolve_implicitly<half>;
template decltype(convolve_implicitly<bfloat16>) convolve_implicitly<bfloat16>;

}  // namespace lanewise::algo::detail
