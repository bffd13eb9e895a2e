// `lanewise bench views`: what views that are checked once cost, against the same kernels on raw pointers.

#include "cli/bench/contest.hpp"
#include "cli/bench/operands.hpp"
#include "cli/command.hpp"

#include <memory>

namespace lanewise::cli::bench_views {
namespace {

struct Settings {
    std::string device;
    bool small = false;
};

// One thread an element, where a check in the loop would cost as much as the arithmetic.

void simple_views(Point<2> at, View<const float, 2> a, View<const float, 2> b, Disjoint<float> c) {
    const auto row = a.row(at[0]);
    const auto column = b.column(at[1]).block({0}, row.extent());
    float sum = 0;
    for (std::uint32_t term = 0; term < row.size(); ++term) sum += row[term] * column[term];
    c[at] = sum;
}

void simple_pointers(Point<2> at, Slice<const float> a, Slice<const float> b, Disjoint<float> c, std::uint32_t side) {
    const float* row = a.unchecked().data() + std::size_t{at[0]} * side;
    const float* column = b.unchecked().data() + at[1];
    float sum = 0;
    for (std::uint32_t term = 0; term < side; ++term) sum += row[term] * column[std::size_t{term} * side];
    c[at] = sum;
}

// A group makes 64 by 64 elements, 16 terms at a time through shared memory, and each of its threads 4 by 4.

constexpr std::uint32_t threads = 256;
constexpr std::uint32_t tile = 64;

/// A matrix of quads with a View's subscript and none of its checks.
template <class T>
struct Pointer {
    T* first;
    std::uint32_t stride;
    T& operator[](std::uint32_t y, std::uint32_t x) const { return first[std::size_t{y} * stride + x]; }
};

/// `a` has the tile's 64 rows, `b` its 16 columns of quads, and `c` is the tile.
template <class Input, class Output, class Shared>
void multiply_tile(Group<threads> group, Input a, Input b, Output c, Shared a_tile, Shared b_tile,
                   std::uint32_t steps) {
    const std::uint32_t own = group.local_id();
    Quad sums[4] = {};
    for (std::uint32_t step = 0; step < steps; ++step) {
        a_tile[own / 4, own % 4] = a[own / 4, step * 4 + own % 4];
        b_tile[own / 16, own % 16] = b[step * 16 + own / 16, own % 16];
        group.barrier();
        for (std::uint32_t quad = 0; quad < 4; ++quad) {
            Quad right[4];
            for (std::uint32_t term = 0; term < 4; ++term) right[term] = b_tile[quad * 4 + term, own % 16];
            for (std::uint32_t row = 0; row < 4; ++row) {
                const Quad left = a_tile[own / 16 * 4 + row, quad];
                for (std::uint32_t term = 0; term < 4; ++term) {
                    for (std::uint32_t lane = 0; lane < 4; ++lane) sums[row][lane] += left[term] * right[term][lane];
                }
            }
        }
        group.barrier();
    }
    for (std::uint32_t row = 0; row < 4; ++row) c[own / 16 * 4 + row, own % 16] = sums[row];
}

void tiled_views(Group<threads> group, View<const Quad, 2> a, View<const Quad, 2> b, View<Quad, 2> c) {
    const std::uint32_t steps = b.extent(0) / 16;
    const std::uint32_t top = group.id() / (c.extent(1) / 16) * tile;
    const std::uint32_t left = group.id() % (c.extent(1) / 16) * 16;
    multiply_tile(group, a.block({top, 0}, {tile, steps * 4}), b.block({0, left}, {steps * 16, 16}),
                  c.block({top, left}, {tile, 16}), shaped(group.shared<Quad, threads>(), Extent{tile, 4}),
                  shaped(group.shared<Quad, threads>(), Extent{16, 16}), steps);
}

void tiled_pointers(Group<threads> group, Slice<const Quad> a, Slice<const Quad> b, Slice<Quad> c, std::uint32_t side) {
    const std::uint32_t width = side / 4;
    const std::uint32_t top = group.id() / (width / 16) * tile;
    const std::uint32_t left = group.id() % (width / 16) * 16;
    multiply_tile(group, Pointer{a.unchecked().data() + std::size_t{top} * width, width},
                  Pointer{b.unchecked().data() + left, width},
                  Pointer{c.unchecked().data() + std::size_t{top} * width + left, width},
                  Pointer{group.shared<Quad, threads>().unchecked().data(), 4},
                  Pointer{group.shared<Quad, threads>().unchecked().data(), 16}, side / 16);
}

template <class Value>
Result<void> compare(const Device& device, Rounds rounds, std::string_view kind, std::uint32_t side,
                     const auto& with_views, const auto& with_pointers) {
    const Extent extent{side, side * sizeof(float) / sizeof(Value)};
    const auto count = static_cast<std::uint32_t>(extent.count());
    const auto a = LW_TRY(shaped(LW_TRY(random_values<Value>(device, count, left_seed)), extent));
    const auto b = LW_TRY(shaped(LW_TRY(random_values<Value>(device, count, right_seed)), extent));
    const auto views = [&](const Buffer<Value>& c) -> Result<void> {
        return with_views(a, b, LW_TRY(shaped(c, extent)));
    };
    const auto pointers = [&](const Buffer<Value>& c) { return with_pointers(a.elements(), b.elements(), c); };
    return hold<Value>(device, rounds,
                       {text("{} product of side {}", kind, side),
                        2.0 * side * side * side,
                        "GFLOP/s",
                        count,
                        {{"views", views}, {"pointers", pointers}},
                        [&](const std::vector<Value>& found) { return is_product(found, side); }});
}

Result<void> measure(const Settings& settings) {
    const Device device = LW_TRY(Device::open(settings.device));
    const Rounds rounds = settings.small ? Rounds{1, 1} : Rounds{15, 2};
    const std::uint32_t side = settings.small ? tile : device.info().is_software ? 512 : 4096;
    std::puts(text("{} ({}): medians of {} samples; the ratio is the speed of views over that of pointers",
                   device.info().name, device.info().model, rounds.samples)
                  .c_str());
    const Extent points{side, side};
    LW_TRY(compare<float>(
        device, rounds, "simple", side,
        [&](const auto&... matrices) { return device.launch(points, kernel<simple_views>, matrices...); },
        [&](const auto&... buffers) { return device.launch(points, kernel<simple_pointers>, buffers..., side); }));
    const Groups<threads> groups{side / tile * (side / tile)};
    return compare<Quad>(
        device, rounds, "tiled", side,
        [&](const auto&... matrices) { return device.launch(groups, kernel<tiled_views>, matrices...); },
        [&](const auto&... buffers) { return device.launch(groups, kernel<tiled_pointers>, buffers..., side); });
}

}  // namespace
}  // namespace lanewise::cli::bench_views

namespace lanewise::cli {

Command bench_views_command() {
    const auto settings = std::make_shared<bench_views::Settings>();
    return {
        .name = "bench views",
        .help = "Measure matrix products through views against raw pointers, and check their results",
        .options =
            {
                {.names = "--device", .help = "The device to measure", .value = &settings->device},
                {.names = "--small", .help = "Use sizes that only test the kernels", .value = &settings->small},
            },
        .run = [settings] { return bench_views::measure(*settings); },
    };
}

}  // namespace lanewise::cli
