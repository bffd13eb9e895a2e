#pragma once
// The kernel for lengths that are powers of two. A group holds a tile of lines in its registers, 16 points a thread.
// Each stage is a butterfly of radix 16 in Stockham's self-sorting order, and only the exchanges between stages go
// through shared memory. The length is a matter of shifts, so one kernel serves all that fit its tile.
//
// Before the first stage and after the last, a thread's point r is number `seat.first + r * length / 16` of its line.

#include "algo/fft/butterfly.hpp"
#include "algo/fft/pass.hpp"

#include <lanewise/group.hpp>
#include <lanewise/target.hpp>
#include <lanewise/view.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>

namespace lanewise::algo::fourier {

inline constexpr std::uint32_t radix_bits = 4;
inline constexpr std::uint32_t points_per_thread = 1U << radix_bits;
using Held = Points<points_per_thread>;

constexpr std::uint32_t low_bits(std::uint32_t value, std::uint32_t count) { return value & ((1U << count) - 1); }

/// The byte at which a tile holds `place`. Places that differ in any four neighbouring bits get different banks.
constexpr std::uint32_t swizzled(std::uint32_t place) {
    return (place ^ low_bits(place >> 4 ^ place >> 8 ^ place >> 12, 4)) * sizeof(Complex);
}

/// Gives a thread's point r the place that is the thread's number with the bits of r inserted at some position. The
/// swizzle is linear over exclusive or, so each of the 16 addresses takes one instruction.
class Spread {
public:
    Spread() = default;
    explicit Spread(std::uint32_t position) : moved_(~0U << position) {
        for (std::uint32_t bit = 0; bit < radix_bits; ++bit) flips_[bit] = swizzled(1U << (position + bit));
    }

    /// Calls `visit(r, byte)`.
    template <class Visit>
    void each_place(std::uint32_t thread, Visit visit) const {
        std::uint32_t bytes[points_per_thread];
        unrolled<points_per_thread>([&]<std::uint32_t R>(Number<R> r) {
            if constexpr (R == 0) {
                bytes[R] = swizzled((thread & moved_) << radix_bits | (thread & ~moved_));
            } else {
                constexpr int leading = std::bit_width(R) - 1;
                bytes[R] = bytes[R - (1U << leading)] ^ flips_[leading];
            }
            visit(r, bytes[R]);
        });
    }

private:
    std::uint32_t moved_;
    std::uint32_t flips_[radix_bits];
};

/// A group's points in shared memory.
class Tile {
public:
    explicit Tile(Slice<Complex> points) : bytes_(reinterpret_cast<std::byte*>(points.unchecked().data())) {}

    void write(const Held& x, std::uint32_t thread, const Spread& spread) const {
        spread.each_place(thread, [&](auto r, std::uint32_t byte) { at(byte) = x[r]; });
    }
    void read(Held& x, std::uint32_t thread, const Spread& spread) const {
        spread.each_place(thread, [&](auto r, std::uint32_t byte) { x[r] = at(byte); });
    }
    Complex& operator[](std::uint32_t place) const { return at(swizzled(place)); }

private:
    [[nodiscard]] Complex& at(std::uint32_t byte) const { return *reinterpret_cast<Complex*>(bytes_ + byte); }

    std::byte* bytes_;
};

/// A thread's share of a tile.
struct Seat {
    std::uint32_t line;
    std::uint32_t first;
};

/// The two fields of a thread's number. The line is the low one for columns, and the high one for rows.
struct Seating {
    std::uint32_t line_position;
    std::uint32_t line_bits;
    std::uint32_t seat_position;
    std::uint32_t seat_bits;

    [[nodiscard]] Seat seat_of(std::uint32_t thread) const {
        return {low_bits(thread >> line_position, line_bits), low_bits(thread >> seat_position, seat_bits)};
    }
    /// Among columns, the thread whose seat `thread` would have among rows. To take its part transposes the tile.
    [[nodiscard]] std::uint32_t transposed(std::uint32_t thread) const {
        return low_bits(thread, seat_bits) << line_bits | thread >> seat_bits;
    }
};

/// What follows the butterfly of each stage but the last: its twiddles, and a trip through the tile.
struct Exchange {
    std::uint32_t phase_mask;   ///< The bits of a thread's number that give its twiddles' angle.
    std::uint32_t phase_shift;  ///< What makes an Angle of those.
    Spread write;
    Spread read;
};

/// All that depends on the length. The host makes it, which leaves a thread's registers to its points.
struct TilePlan {
    Seating seating;
    std::uint32_t exchange_count;
    std::uint32_t last_radix;
    Spread natural;  ///< Puts each point in its line's order.
    Exchange exchanges[3];
};

/// The stage that ends a transform has no twiddles, and may have a lower radix.
template <std::uint32_t Radix>
void last_stage(Held& x) {
    constexpr std::uint32_t butterflies = points_per_thread / Radix;
    unrolled<butterflies>([&](auto index) {
        Points<Radix> part;
        unrolled<Radix>([&](auto r) { part[r] = x[index + r * butterflies]; });
        butterfly(part);
        unrolled<Radix>([&](auto r) { x[index + r * butterflies] = part[r]; });
    });
}

/// Transforms the tile's lines. The thread comes with its own seat's points, and leaves with those of `successor`.
/// Needs: no thread still reads the tile.
template <std::uint32_t Threads>
void transform_tile(Group<Threads> group, Tile tile, const TilePlan& plan, std::uint32_t successor, Held& x) {
    std::uint32_t thread = group.local_id();
    LW_UNROLL_BY(1)
    for (std::uint32_t stage = 0; stage < plan.exchange_count; ++stage) {
        const Exchange& exchange = plan.exchanges[stage];
        butterfly(x);
        multiply_by_powers<points_per_thread>(x, (thread & exchange.phase_mask) << exchange.phase_shift);
        if (stage > 0) group.barrier();
        tile.write(x, thread, exchange.write);
        group.barrier();
        thread = successor;
        tile.read(x, thread, exchange.read);
    }
    switch (plan.last_radix) {
        case 2: return last_stage<2>(x);
        case 4: return last_stage<4>(x);
        case 8: return last_stage<8>(x);
        default: return last_stage<16>(x);
    }
}

template <std::uint32_t Threads>
class TileTransform {
public:
    TileTransform(Group<Threads> group, const Pass& pass, const TilePlan& plan, Slice<const Complex> in,
                  Slice<Complex> out)
        : group_(group),
          pass_(pass),
          plan_(plan),
          in_(in.unchecked().data()),
          out_(out.unchecked().data()),
          tile_(group.template shared<Complex, Threads * points_per_thread>()) {}

    void complex() {
        const std::uint32_t thread = group_.local_id();
        take_seat(thread);
        load<points_per_thread>([&](auto /*r*/, const Complex* point) { return pass_.direction.on_load(*point); });
        const bool transposes = !pass_.in.is_row() && pass_.out.is_row();
        const std::uint32_t successor = transposes ? plan_.seating.transposed(thread) : thread;
        transform_tile(group_, tile_, plan_, successor, x_);
        take_seat(afresh(successor));
        if (!pass_.turn.is_zero()) {
            const Complex first = twiddle(pass_.turn.times(line_.phase * seat_.first));
            unrolled<points_per_thread>([&](auto r) { x_[r] = x_[r] * first; });
            multiply_by_powers(x_, pass_.turn.times(line_.phase * seats()));
        }
        store<points_per_thread>([&](auto r, Complex* point) { *point = pass_.direction.on_store(x_[r]); });
    }

    void real_forward() {
        take_row();
        load<points_per_thread>([](auto /*r*/, const Complex* point) { return *point; });
        transform();
        group_.barrier();
        tile_.write(x_, group_.local_id(), plan_.natural);
        group_.barrier();
        const Complex root = half_step_root();
        const float scale = pass_.direction.scale;
        store<points_per_thread>([&]<std::uint32_t R>(Number<R>, Complex* point) {
            const Complex mirrored = tile_[seat_.line * pass_.length + (-number(R) & (pass_.length - 1))];
            *point = unfold_real(x_[R], mirrored, rotated<R, 2 * points_per_thread>(root)) * (scale / 2);
            if (R == 0 && seat_.first == 0) point[pass_.length] = {(x_[0].real - x_[0].imaginary) * scale, 0};
        });
    }

    void real_inverse() {
        take_row();
        const Complex root = half_step_root();
        load<points_per_thread>([&]<std::uint32_t R>(Number<R>, const Complex* point) {
            Complex own = *point;
            Complex mirrored = in_[line_.in + pass_.length - number(R)];
            if (R == 0 && seat_.first == 0) own.imaginary = mirrored.imaginary = 0;
            return unfold_real(own.conjugate(), mirrored.conjugate(), rotated<R, 2 * points_per_thread>(root));
        });
        transform();
        store<points_per_thread>([&](auto r, Complex* point) { *point = x_[r].conjugate() * pass_.direction.scale; });
    }

    void convolution(Unchecked<const Complex> chirp, Unchecked<const Complex> spectrum) {
        const auto length = static_cast<std::uint32_t>(chirp.size());
        take_seat(group_.local_id());
        load<points_per_thread / 2>([&](auto r, const Complex* point) {
            return number(r) < length ? pass_.direction.on_load(*point) * chirp[number(r)] : Complex{};
        });
        LW_UNROLL_BY(1)
        for (bool is_inverse = false;; is_inverse = true) {
            transform();
            if (is_inverse) break;
            unrolled<points_per_thread>([&](auto r) { x_[r] = (x_[r] * spectrum[number(r)]).conjugate(); });
            group_.barrier();
        }
        store<points_per_thread / 2>([&](auto r, Complex* point) {
            if (number(r) < length) *point = pass_.direction.on_store(x_[r].conjugate() * chirp[number(r)]);
        });
    }

private:
    [[nodiscard]] std::uint32_t seats() const { return pass_.length / points_per_thread; }
    /// Of the thread's point `r`, in its line.
    [[nodiscard]] std::uint32_t number(std::uint32_t r) const { return seat_.first + r * seats(); }
    /// exp(-pi i seat.first / length).
    [[nodiscard]] Complex half_step_root() const {
        return twiddle(seat_.first << (31 - radix_bits - plan_.seating.seat_bits));
    }

    void take_seat(std::uint32_t thread) {
        seat_ = plan_.seating.seat_of(thread);
        const std::uint32_t line = (group_.id() << plan_.seating.line_bits) + seat_.line;
        has_line_ = line < pass_.lines;
        line_ = pass_.line(line);
    }
    /// Lets the compiler drop all that serves columns.
    void take_row() {
        pass_.in.point = pass_.out.point = 1;
        take_seat(group_.local_id());
    }

    void transform() {
        transform_tile(group_, tile_, plan_, group_.local_id(), x_);
        take_seat(afresh(group_.local_id()));
    }

    template <std::uint32_t Count, class Read>
    void load(Read read) {
        if (!has_line_) return;
        const Complex* const first = in_ + (line_.in + seat_.first * pass_.in.point);
        const std::uint32_t step = seats() * pass_.in.point;
        unrolled<Count>([&](auto r) { x_[r] = read(r, first + std::uint64_t{step} * r); });
    }
    template <std::uint32_t Count, class Write>
    void store(Write write) {
        if (!has_line_) return;
        Complex* const first = out_ + (line_.out + seat_.first * pass_.out.point);
        const std::uint32_t step = seats() * pass_.out.point;
        unrolled<Count>([&](auto r) { write(r, first + std::uint64_t{step} * r); });
    }

    Group<Threads> group_;
    Pass pass_;
    const TilePlan& plan_;
    const Complex* in_;
    Complex* out_;
    Tile tile_;
    Seat seat_{};
    Line line_{};
    bool has_line_ = false;
    Held x_{};
};

template <std::uint32_t Threads, Fusion Fused, class... Tables>
void power_of_two(Group<Threads> group, Pass pass, TilePlan plan, Slice<const Complex> in, Slice<Complex> out,
                  Tables... tables) {
    if constexpr (Threads * points_per_thread <= webgpu_tuning.largest_tile) {
        target::only<target::Feature::ptx, target::Feature::wgsl, target::Feature::check>();
    } else {
        target::only<target::Feature::ptx, target::Feature::check>();
    }
    launch_bounds<resident_threads / Threads>();
    TileTransform<Threads> lines(group, pass, plan, in, out);
    if constexpr (Fused == Fusion::none) lines.complex();
    if constexpr (Fused == Fusion::real_forward) lines.real_forward();
    if constexpr (Fused == Fusion::real_inverse) lines.real_inverse();
    if constexpr (Fused == Fusion::convolution) lines.convolution(tables.unchecked()...);
}

}  // namespace lanewise::algo::fourier
