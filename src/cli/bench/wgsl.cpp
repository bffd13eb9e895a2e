// `lanewise bench wgsl`: what the compiler's WGSL costs, against the same algorithms written by hand.

#include "cli/bench/wgsl_kernels.hpp"
#include "cli/command.hpp"
#include "message/message.hpp"

#include <lanewise/wgsl.hpp>

#include <algorithm>
#include <array>
#include <cstdio>
#include <functional>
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
    std::uint32_t samples;
    std::uint32_t launches_per_sample;
};

Sizes sizes_for(const DeviceInfo& device, bool small) {
    if (small) return {1 << 16, 16, 128, 3, 1};
    const auto quads = static_cast<std::uint32_t>(std::min<std::size_t>(device.max_view_bytes, 1 << 30) / sizeof(Quad));
    return {quads, 8192, 4096, 15, 4};
}

/// One algorithm. The C++ form writes `outputs[0]`, and the WGSL form `outputs[1]`.
template <class Output>
struct Contest {
    std::string title;
    double work;  ///< In bytes or operations, for one launch.
    std::string_view unit;
    std::size_t output_size;
    std::function<Result<void>(const Buffer<Output>&)> forms[2];
    std::function<bool(const std::vector<Output>&)> is_right;
};

/// A whole number from -4 to 3, so that sums and products are exact in any order.
float element(std::uint32_t index, std::uint32_t seed) {
    std::uint32_t bits = (index ^ seed) * 0x9E37'79B1U;
    bits = (bits ^ bits >> 15) * 0x85EB'CA77U;
    return static_cast<float>(static_cast<std::int32_t>(bits) >> 29);
}

Quad quad_at(std::uint32_t index, std::uint32_t seed) {
    Quad quad;
    for (std::uint32_t lane = 0; lane < 4; ++lane) quad[lane] = element(index * 4 + lane, seed);
    return quad;
}

constexpr std::uint32_t left_seed = 0x1234'5678;
constexpr std::uint32_t right_seed = 0x9ABC'DEF0;

Result<Buffer<Quad>> random_quads(const Device& device, std::uint32_t count, std::uint32_t seed) {
    Buffer<Quad> quads = LW_TRY(device.alloc<Quad>(count));
    LW_TRY(device.launch(count, [seed](Index i, Disjoint<Quad> out) { out[i] = quad_at(i, seed); }, quads));
    return quads;
}

/// The forms take turns, so that a change of clock speed falls on both, and the host never waits between samples.
template <class Output>
Result<void> hold(const Device& device, const Sizes& sizes, const Contest<Output>& contest) {
    const Stream stream = device.stream();
    std::array<Buffer<Output>, 2> outputs;
    for (std::size_t form = 0; form < 2; ++form) {
        outputs[form] = LW_TRY(device.alloc<Output>(contest.output_size));
        LW_TRY(contest.forms[form](outputs[form]));
    }
    std::vector<Event> marks{LW_TRY(stream.mark())};
    for (std::uint32_t turn = 0; turn < 2 * sizes.samples; ++turn) {
        for (std::uint32_t launch = 0; launch < sizes.launches_per_sample; ++launch) {
            LW_TRY(contest.forms[turn % 2](outputs[turn % 2]));
        }
        marks.push_back(LW_TRY(stream.mark()));
    }
    double medians[2];
    for (std::size_t form = 0; form < 2; ++form) {
        if (!contest.is_right(LW_TRY(outputs[form].read()))) {
            return failure(ErrorKind::kernel_fault, "the {} is wrong in {}", contest.title, form == 0 ? "C++" : "WGSL");
        }
        std::vector<double> seconds;
        for (std::size_t turn = form; turn + 1 < marks.size(); turn += 2) {
            seconds.push_back(LW_TRY(marks[turn + 1].seconds_since(marks[turn])) / sizes.launches_per_sample);
        }
        std::ranges::sort(seconds);
        medians[form] = seconds[seconds.size() / 2];
    }
    const auto describe = [&](double seconds) {
        return text("{:8.3f} ms {:8.1f} {:<7}", seconds * 1e3, contest.work / seconds / 1e9, contest.unit);
    };
    std::puts(text("{:<28} C++ {}  WGSL {}  ratio {:.3f}", contest.title, describe(medians[0]), describe(medians[1]),
                   medians[1] / medians[0])
                  .c_str());
    std::fflush(stdout);
    return {};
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
            if (found[i] != quad_at(i, left_seed)) return false;
        }
        return true;
    };
    return hold<Quad>(
        device, sizes,
        {text("copy of {} MiB", count >> 16), 2.0 * sizeof(Quad) * count, "GB/s", count, {in_cpp, in_wgsl}, is_right});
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
    return hold<float>(device, sizes,
                       {text("reduction of {} MiB", count >> 16),
                        1.0 * sizeof(Quad) * count,
                        "GB/s",
                        groups,
                        {in_cpp, in_wgsl},
                        is_right});
}

/// Whether `found` has the product's elements, on a sample that meets every row and every column.
bool is_product(const std::vector<Quad>& found, std::uint32_t side) {
    for (std::uint32_t sample = 0; sample < 4 * side; ++sample) {
        const std::uint32_t row = sample % side;
        const std::uint32_t column = (row * 37 + sample / side * 23) % side;
        float sum = 0;
        for (std::uint32_t term = 0; term < side; ++term) {
            sum += element(row * side + term, left_seed) * element(term * side + column, right_seed);
        }
        if (found[(row * side + column) / 4][column % 4] != sum) return false;
    }
    return true;
}

Result<void> measure_product(const Device& device, const Sizes& sizes) {
    const auto by_hand = LW_TRY(wgsl::Kernel::compile(device, multiply_source, {.name = "multiply"}));
    const std::uint32_t side = sizes.side;
    const std::uint32_t tiles = side / tile;
    const Buffer<Quad> a = LW_TRY(random_quads(device, side * side / 4, left_seed));
    const Buffer<Quad> b = LW_TRY(random_quads(device, side * side / 4, right_seed));
    const auto in_cpp = [&](const Buffer<Quad>& c) {
        return device.launch(Groups<threads>{tiles * tiles}, kernel<multiply>, a, b, c, side);
    };
    const auto in_wgsl = [&](const Buffer<Quad>& c) {
        return by_hand.dispatch(device.stream(), {tiles, tiles}, {a, b, c, wgsl::Binding::uniform(side)});
    };
    const auto is_right = [&](const std::vector<Quad>& found) { return is_product(found, side); };
    return hold<Quad>(device, sizes,
                      {text("matrix product of side {}", side),
                       2.0 * side * side * side,
                       "GFLOP/s",
                       a.size(),
                       {in_cpp, in_wgsl},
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
                   info.name, info.model, sizes.samples)
                  .c_str());
    const Buffer<Quad> values = LW_TRY(random_quads(device, sizes.quads, left_seed));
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
