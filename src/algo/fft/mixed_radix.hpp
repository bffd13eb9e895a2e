#pragma once
// The kernels for any smooth length. A tile of lines goes back and forth between two arrays in Stockham's
// self-sorting order, one stage for each factor of the length.
//
// A stage of radix R follows stages whose radices multiply to its `span`. Its butterfly j = phase * span + low reads
// the points j + r * length / R. Its result k, times a twiddle, goes to (phase * R + k) * span + low.

#include "algo/fft/butterfly.hpp"
#include "algo/fft/pass.hpp"

#include <lanewise/group.hpp>
#include <lanewise/target.hpp>
#include <lanewise/view.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>

namespace lanewise::algo::fourier {

/// From the highest, which a schedule prefers. Radix 1 only moves points.
using Radices = std::integer_sequence<std::uint32_t, 16, 15, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1>;

template <class Visit, std::uint32_t... Each>
void with_radix(std::uint32_t radix, std::integer_sequence<std::uint32_t, Each...> /*radices*/, Visit visit) {
    (void)((radix == Each && (visit(Number<Each>{}), true)) || ...);
}

/// Divides numbers below 2^15 by one of them, with half of a Divisor's constants and instructions.
class SmallDivisor {
public:
    SmallDivisor() = default;
    explicit SmallDivisor(std::uint32_t value) : value_(value), factor_(((1U << 31) + value - 1) / value) {}

    [[nodiscard]] std::uint32_t value() const { return value_; }
    [[nodiscard]] std::uint32_t divide(std::uint32_t number) const {
        return static_cast<std::uint32_t>(std::uint64_t{2 * number} * factor_ >> 32);
    }

private:
    std::uint32_t value_;
    std::uint32_t factor_;
};

/// Against bank conflicts, a stage may leave a gap after each phase's results. The next stage reads round them.
struct Stage {
    std::uint32_t radix;
    SmallDivisor butterflies;  ///< Of one line.
    SmallDivisor span;
    std::uint32_t read_start;  ///< Of the tile that it reads.
    std::uint32_t read_gap;
    std::uint32_t read_stride;
    std::uint32_t write_start;
    std::uint32_t write_pitch;  ///< From one phase's results to the next's.
    std::uint32_t write_stride;
};

struct Schedule {
    static constexpr std::uint32_t most_stages = 8;

    Stage stages[most_stages];
    std::uint32_t stage_count;
    SmallDivisor lines;   ///< Of one tile. There is a thread for each.
    std::uint32_t pitch;  ///< From one line to the next, in a tile.
    TurnPart turn;        ///< Over the length.
};

/// Points at even distances.
struct Run {
    std::uint32_t first;
    std::uint32_t step;

    template <class T>
    T& of(T* points, std::uint32_t index) const {
        return (points + first)[std::uint64_t{step} * index];
    }
};

/// One butterfly's work. It reads and writes the tiles, but that a first stage reads `in` and a last writes `out`.
struct Task {
    bool is_first;
    bool is_last;
    bool has_twiddles;
    Run from;
    Run to;
    Angle first_twiddle;  ///< Of a last stage.
    Angle twiddle_step;
};

template <std::uint32_t Radix>
void run_butterfly(const Task& task, Direction direction, const Complex* in, Complex* tiles, Complex* out) {
    Points<Radix> x;
    if (task.is_first) {
        unrolled<Radix>([&](auto r) { x[r] = direction.on_load(task.from.of(in, r)); });
    } else {
        unrolled<Radix>([&](auto r) { x[r] = task.from.of(tiles, r); });
    }
    butterfly(x);
    if (task.has_twiddles) multiply_by_powers(x, task.twiddle_step);
    if (!task.is_last) return unrolled<Radix>([&](auto k) { task.to.of(tiles, k) = x[k]; });
    if (task.has_twiddles) {
        const Complex first = twiddle(task.first_twiddle);
        unrolled<Radix>([&](auto k) { x[k] = x[k] * first; });
    }
    unrolled<Radix>([&](auto k) { task.to.of(out, k) = direction.on_store(x[k]); });
}

/// Needs: dynamic shared memory for two tiles; or for one, with two stages; or for none, with one.
inline void mixed_radix(Group<mixed_radix_threads> group, Pass pass, Schedule schedule, Slice<const Complex> in,
                        Slice<Complex> out) {
    target::only<target::Feature::ptx, target::Feature::wgsl, target::Feature::check>();
    launch_bounds<resident_threads / mixed_radix_threads>();
    Complex* const tiles = group.dynamic_shared<Complex>().unchecked().data();
    const Unchecked<Line> lines = group.shared<Line, mixed_radix_threads>().unchecked();
    const std::uint32_t first_line = group.id() * schedule.lines.value();
    const std::uint32_t line_count = std::min(schedule.lines.value(), pass.lines - first_line);
    if (group.local_id() < line_count) lines[group.local_id()] = pass.line(first_line + group.local_id());

    for (std::uint32_t number = 0; number < schedule.stage_count; ++number) {
        group.barrier();
        const Stage stage = schedule.stages[number];
        const bool is_last = number + 1 == schedule.stage_count;
        const bool goes_along = is_last ? pass.out.is_row() : pass.in.is_row();
        const SmallDivisor faster = goes_along ? stage.butterflies : schedule.lines;
        LW_UNROLL_BY(1)
        for (std::uint32_t work = group.local_id(); work < schedule.lines.value() * stage.butterflies.value();
             work += group.size()) {
            const std::uint32_t slow = faster.divide(work);
            const std::uint32_t fast = work - slow * faster.value();
            const std::uint32_t tile_line = goes_along ? slow : fast;
            const std::uint32_t index = goes_along ? fast : slow;
            if (tile_line >= line_count) continue;

            const Line line = lines[tile_line];
            const std::uint32_t phase = stage.span.divide(index);
            const std::uint32_t whole = phase * stage.span.value();
            const std::uint32_t start = tile_line * schedule.pitch + index;
            Task task{.is_first = number == 0,
                      .is_last = is_last,
                      .has_twiddles = !is_last || !pass.turn.is_zero(),
                      .from = {stage.read_start + start + phase * stage.read_gap, stage.read_stride},
                      .to = {stage.write_start + start + phase * stage.write_pitch - whole, stage.write_stride},
                      .twiddle_step = schedule.turn.times(whole)};
            if (task.is_first) task.from.first = line.in + index * pass.in.point;
            if (task.is_last) task.to.first = line.out + index * pass.out.point;
            if (task.is_last && task.has_twiddles) {
                task.first_twiddle = pass.turn.times(line.phase * index);
                task.twiddle_step = pass.turn.times(line.phase * stage.butterflies.value());
            }
            task.from.step = afresh(task.from.step, work);
            task.to.step = afresh(task.to.step, work);
            with_radix(stage.radix, Radices{}, [&]<std::uint32_t Radix>(Number<Radix>) {
                run_butterfly<Radix>(task, pass.direction, in.unchecked().data(), tiles, out.unchecked().data());
            });
        }
    }
}

using Lanes = float __attribute__((ext_vector_type(cpu_lanes)));
/// One point of each of a tile's lines.
using LanePoints = ComplexOf<Lanes>;

template <std::uint32_t Radix>
void run_stage_in_lanes(const Stage& stage, TurnPart turn, const LanePoints* from, LanePoints* to) {
    const std::uint32_t butterflies = stage.butterflies.value();
    const std::uint32_t span = stage.span.value();
    for (std::uint32_t whole = 0; whole < butterflies; whole += span) {
        Points<Radix> twiddles;
        for (std::uint32_t k = 1; k < Radix; ++k) twiddles[k] = twiddle(turn.times(whole * k));
        LW_UNROLL_BY(1)
        for (std::uint32_t low = 0; low < span; ++low) {
            Points<Radix, Lanes> x;
            unrolled<Radix>([&](auto r) { x[r] = from[whole + low + r * butterflies]; });
            butterfly(x);
            unrolled<Radix>([&](auto k) { to[whole * Radix + k * span + low] = k == 0 ? x[k] : x[k] * twiddles[k]; });
        }
    }
}

/// The form for processors: each line of a tile has a lane of a vector, so no stage needs a shuffle.
/// Needs: shared memory for twice the length in `LanePoints`.
inline void mixed_radix_in_lanes(Group<1> group, Pass pass, Schedule schedule, Slice<const Complex> in,
                                 Slice<Complex> out) {
    target::only<target::Feature::cpu>();
    LanePoints* from = group.dynamic_shared<LanePoints>().unchecked().data();
    LanePoints* to = from + pass.length;
    const std::uint32_t first_line = group.id() * cpu_lanes;
    const std::uint32_t used_lanes = std::min(cpu_lanes, pass.lines - first_line);
    Line lines[cpu_lanes];
    for (std::uint32_t lane = 0; lane < cpu_lanes; ++lane) {
        lines[lane] = pass.line(first_line + std::min(lane, used_lanes - 1));
    }

    for (std::uint32_t n = 0; n < pass.length; ++n) {
        LanePoints x{};
        unrolled<cpu_lanes>([&]<std::uint32_t Lane>(Number<Lane>) {
            const Complex point = in.unchecked()[lines[Lane].in + n * pass.in.point];
            x.real[Lane] = point.real;
            x.imaginary[Lane] = point.imaginary;
        });
        from[n] = {x.real, x.imaginary * pass.direction.imaginary_sign};
    }
    for (std::uint32_t number = 0; number < schedule.stage_count; ++number) {
        const Stage stage = schedule.stages[number];
        with_radix(stage.radix, Radices{}, [&]<std::uint32_t Radix>(Number<Radix>) {
            run_stage_in_lanes<Radix>(stage, schedule.turn, from, to);
        });
        std::swap(from, to);
    }
    if (!pass.turn.is_zero()) {
        for (std::uint32_t k = 0; k < pass.length; ++k) {
            float cosines[cpu_lanes];
            float sines[cpu_lanes];
            LW_UNROLL_BY(1)
            for (std::uint32_t lane = 0; lane < cpu_lanes; ++lane) {
                const detail::CirclePoint point = detail::on_unit_circle(pass.turn.times(lines[lane].phase * k));
                cosines[lane] = point.cosine;
                sines[lane] = point.sine;
            }
            const auto cosine = __builtin_bit_cast(Lanes, cosines);
            const auto sine = __builtin_bit_cast(Lanes, sines);
            const LanePoints x = from[k];
            from[k] = {x.real * cosine + x.imaginary * sine, x.imaginary * cosine - x.real * sine};
        }
    }
    for (std::uint32_t k = 0; k < pass.length; ++k) {
        const LanePoints x = from[k];
        unrolled<cpu_lanes>([&]<std::uint32_t Lane>(Number<Lane>) {
            if (Lane >= used_lanes) return;
            out.unchecked()[lines[Lane].out + k * pass.out.point] =
                pass.direction.on_store({x.real[Lane], x.imaginary[Lane]});
        });
    }
}

}  // namespace lanewise::algo::fourier
