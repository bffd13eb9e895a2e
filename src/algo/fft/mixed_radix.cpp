#include "algo/fft/mixed_radix.hpp"

#include <lanewise/detail/algo/arguments.hpp>
#include <lanewise/kernel.hpp>

#include <algorithm>

namespace lanewise::algo::fourier {
namespace {

/// The complex points in one row of shared memory's banks.
constexpr std::uint32_t bank_points = 16;

template <std::uint32_t... Each>
std::uint32_t highest_radix(std::uint32_t length, std::integer_sequence<std::uint32_t, Each...> /*radices*/) {
    return std::max({(length % Each == 0 ? Each : 1)...});
}

/// All that follows from the length alone.
Schedule schedule_stages(std::uint32_t length) {
    Schedule schedule{.turn = TurnPart(length)};
    std::uint32_t span = 1;
    std::uint32_t gap = 0;
    do {
        const std::uint32_t radix = highest_radix(length / span, Radices{});
        const std::uint32_t butterflies = length / radix;
        const std::uint32_t phases = butterflies / span;
        const std::uint32_t next_gap = radix % 4 == 0 && span < bank_points && phases > 1 ? span : 0;
        schedule.stages[schedule.stage_count++] = {.radix = radix,
                                                   .butterflies = SmallDivisor(butterflies),
                                                   .span = SmallDivisor(span),
                                                   .read_gap = gap,
                                                   .read_stride = butterflies + phases * gap,
                                                   .write_pitch = radix * span + next_gap,
                                                   .write_stride = span};
        // An odd pitch keeps threads that go across lines in different banks.
        schedule.pitch = std::max(schedule.pitch, (length + phases * next_gap) | 1);
        span *= radix;
        gap = next_gap;
    } while (span < length);
    return schedule;
}

/// The stages write the two tiles in turn, between the first one's reads and the last one's writes of the buffers.
void place_stages(Schedule& schedule, const Pass& pass, std::uint32_t lines) {
    schedule.lines = SmallDivisor(lines);
    for (std::uint32_t number = 0; number < schedule.stage_count; ++number) {
        Stage& stage = schedule.stages[number];
        (number % 2 == 0 ? stage.read_start : stage.write_start) = lines * schedule.pitch;
        if (number == 0) stage.read_stride *= pass.in.point;
        if (number + 1 == schedule.stage_count) stage.write_stride *= pass.out.point;
    }
}

std::uint32_t lines_per_tile(const Tuning& tuning, const Pass& pass) {
    const std::uint32_t filling = std::clamp(tuning.mixed_tile / pass.length, 1U, mixed_radix_threads);
    if (pass.in.is_row()) return filling;
    const std::uint32_t columns =
        std::min(std::max(filling, tuning.wanted_columns), tuning.largest_mixed_tile / pass.length);
    return columns > tuning.fewest_columns ? columns - columns % tuning.fewest_columns : columns;
}

}  // namespace

bool is_smooth(std::uint32_t length) {
    while (length > 1) {
        const std::uint32_t radix = highest_radix(length, Radices{});
        if (radix == 1) return false;
        length /= radix;
    }
    return true;
}

Result<void> run_mixed_radix(const Context& context, const Pass& pass, const Signals& in, const Signals& out) {
    Schedule schedule = schedule_stages(pass.length);
    if (context.device.kind == DeviceKind::cpu) {
        const Groups<1> groups{detail::divide_up(pass.lines, cpu_lanes), 2 * sizeof(LanePoints) * pass.length};
        return context.stream.launch(groups, kernel<mixed_radix_in_lanes>, pass, schedule, in, out);
    }
    const std::uint32_t lines = lines_per_tile(context.tuning, pass);
    place_stages(schedule, pass, lines);
    const std::size_t tiles = std::min(schedule.stage_count - 1, 2U);
    const Groups<mixed_radix_threads> groups{detail::divide_up(pass.lines, lines),
                                             tiles * lines * schedule.pitch * sizeof(Complex)};
    return context.stream.launch(groups, kernel<mixed_radix>, pass, schedule, in, out);
}

}  // namespace lanewise::algo::fourier
