// `lanewise bench wgsl`: what the compiler's WGSL costs, against the same algorithms written by hand.

#include "cli/bench/contest.hpp"
#include "cli/bench/operands.hpp"
#include "cli/bench/wgsl_kernels.hpp"
#include "cli/command.hpp"
#include "message/message.hpp"

#include <lanewise/wgsl.hpp>

#include <algorithm>
#include <cstdio>
#include <memory>

namespace lanewise::cli::bench_wgsl {
namespace {

struct Settings {
    std::string device = "webgpu";
    bool small = false;
};

struct Sizes {
    std::uint32_t quads;
    std::uint32_t summing_groups;
    std::uint32_t side;
    Rounds rounds;
};

Sizes sizes_for(const DeviceInfo& device, bool small) {
    if (small) return {1 << 16, 16, 128, {3, 1}};
    const auto quads = static_cast<std::uint32_t>(std::min<std::size_t>(device.max_view_bytes, 1 << 30) / sizeof(Quad));
    return {quads, 8192, 4096, {15, 4}};
}

Result<void> measure_copy(const Device& device, const Sizes& sizes, const Buffer<Quad>& values) {
    const auto by_hand = LW_TRY(wgsl::Kernel::compile(device, copy_source, {.name = "copy"}));
    const std::uint32_t count = sizes.quads;
    constexpr std::uint32_t row = 256;
    const wgsl::Grid grid{row, (count + row * threads - 1) / (row * threads)};
    const auto in_cpp = [&](const Buffer<Quad>& to) { return device.launch(count, kernel<copy>, values, to); };
    const auto in_wgsl = [&](const Buffer<Quad>& to) {
        return by_hand.dispatch(device.stream(), grid, {values, to, wgsl::Binding::uniform(count)});
    };
    const auto is_right = [&](const std::vector<Quad>& found) {
        for (std::uint32_t i = 0; i < count; ++i) {
            if (found[i] != value_at<Quad>(i, left_seed)) return false;
        }
        return true;
    };
    return hold<Quad>(device, sizes.rounds,
                      {text("copy of {} MiB", count >> 16),
                       2.0 * sizeof(Quad) * count,
                       "GB/s",
                       count,
                       {{"C++", in_cpp}, {"WGSL", in_wgsl}},
                       is_right});
}

Result<void> measure_reduction(const Device& device, const Sizes& sizes, const Buffer<Quad>& values) {
    const auto by_hand = LW_TRY(wgsl::Kernel::compile(device, reduce_source, {.name = "reduce"}));
    const std::uint32_t count = sizes.quads;
    const std::uint32_t groups = sizes.summing_groups;
    std::vector<float> expected(groups);
    for (std::uint32_t i = 0; i < count * 4; ++i) expected[i / (4 * threads) % groups] += element(i, left_seed);
    const auto in_cpp = [&](const Buffer<float>& sums) {
        return device.launch(Groups<threads>{groups}, kernel<reduce>, values, sums, count);
    };
    const auto in_wgsl = [&](const Buffer<float>& sums) {
        return by_hand.dispatch(device.stream(), {groups}, {values, sums, wgsl::Binding::uniform(count)});
    };
    const auto is_right = [&](const std::vector<float>& found) { return found == expected; };
    return hold<float>(device, sizes.rounds,
                       {text("reduction of {} MiB", count >> 16),
                        1.0 * sizeof(Quad) * count,
                        "GB/s",
                        groups,
                        {{"C++", in_cpp}, {"WGSL", in_wgsl}},
                        is_right});
}

Result<void> measure_product(const Device& device, const Sizes& sizes) {
    const auto by_hand = LW_TRY(wgsl::Kernel::compile(device, multiply_source, {.name = "multiply"}));
    const std::uint32_t side = sizes.side;
    const std::uint32_t tiles = side / tile;
    const Buffer<Quad> a = LW_TRY(random_values<Quad>(device, side * side / 4, left_seed));
    const Buffer<Quad> b = LW_TRY(random_values<Quad>(device, side * side / 4, right_seed));
    const auto in_cpp = [&](const Buffer<Quad>& c) {
        return device.launch(Groups<threads>{tiles * tiles}, kernel<multiply>, a, b, c, side);
    };
    const auto in_wgsl = [&](const Buffer<Quad>& c) {
        return by_hand.dispatch(device.stream(), {tiles, tiles}, {a, b, c, wgsl::Binding::uniform(side)});
    };
    const auto is_right = [&](const std::vector<Quad>& found) { return is_product(found, side); };
    return hold<Quad>(device, sizes.rounds,
                      {text("matrix product of side {}", side),
                       2.0 * side * side * side,
                       "GFLOP/s",
                       a.size(),
                       {{"C++", in_cpp}, {"WGSL", in_wgsl}},
                       is_right});
}

Result<void> measure(const Settings& settings) {
    const Device device = LW_TRY(Device::open(settings.device));
    const DeviceInfo& info = device.info();
    if (info.kind != DeviceKind::webgpu) {
        return failure(ErrorKind::invalid_argument, "--device is {}, and only webgpu[:N] runs WGSL", info.name);
    }
    const Sizes sizes = sizes_for(info, settings.small);
    std::puts(text("{} ({}): medians of {} samples; the ratio is the speed of C++ over that of hand-written WGSL",
                   info.name, info.model, sizes.rounds.samples)
                  .c_str());
    const Buffer<Quad> values = LW_TRY(random_values<Quad>(device, sizes.quads, left_seed));
    LW_TRY(measure_copy(device, sizes, values));
    LW_TRY(measure_reduction(device, sizes, values));
    return measure_product(device, sizes);
}

}  // namespace
}  // namespace lanewise::cli::bench_wgsl

namespace lanewise::cli {

Command bench_wgsl_command() {
    const auto settings = std::make_shared<bench_wgsl::Settings>();
    return {
        .name = "bench wgsl",
        .help = "Measure C++ kernels on WebGPU against hand-written WGSL, and check their results",
        .options =
            {
                {.names = "--device", .help = "webgpu[:N]", .value = &settings->device},
                {.names = "--small", .help = "Use sizes that suit a software adapter", .value = &settings->small},
            },
        .run = [settings] { return bench_wgsl::measure(*settings); },
    };
}

}  // namespace lanewise::cli
