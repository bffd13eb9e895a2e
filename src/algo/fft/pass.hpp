#pragma once
// A pass is one trip through memory: it transforms many lines of one length, each short enough for a group to hold.
// Every offset within a pass fits in 32 bits.

#include "algo/fft/complex.hpp"
#include "algo/fft/context.hpp"

#include <lanewise/detail/threads.hpp>
#include <lanewise/result.hpp>

#include <bit>
#include <cstdint>

namespace lanewise::algo::fourier {

using lanewise::detail::Divisor;

/// What makes a forward transform into the one that was asked for.
struct Direction {
    float imaginary_sign = 1;  ///< -1 for an inverse, which is the forward transform between conjugates.
    float scale = 1;

    [[nodiscard]] Complex on_load(Complex x) const { return {x.real, x.imaginary * imaginary_sign}; }
    [[nodiscard]] Complex on_store(Complex x) const { return {x.real * scale, x.imaginary * (scale * imaginary_sign)}; }
    [[nodiscard]] Direction unscaled() const { return {imaginary_sign}; }
};

inline constexpr Direction inverse{.imaginary_sign = -1};

/// Signals that lie as `outer` blocks of `length` rows of `inner` points, and are transformed down each column.
struct Axis {
    std::uint32_t outer;
    std::uint32_t length;
    std::uint32_t inner = 1;

    /// The points of one block.
    [[nodiscard]] std::uint32_t block() const { return length * inner; }
};

/// Signals, with the distance from one block to the next.
struct Operand {
    Signals points;
    std::uint32_t stride;
};

/// The distances between lines, for each digit of a line's number but the last, and between the points of one line.
struct Strides {
    std::uint32_t outer = 0;
    std::uint32_t major = 0;
    std::uint32_t minor = 0;
    std::uint32_t point = 1;

    /// Whether a line's points lie together, so that neighbouring threads should go along a line, not across lines.
    [[nodiscard]] bool is_row() const { return point == 1; }
};

struct Line {
    std::uint32_t in;  ///< The offset of its first point.
    std::uint32_t out;
    std::uint32_t phase;  ///< Frequency k is multiplied by twiddle(Pass::turn.times(phase * k)).
};

struct Pass {
    std::uint32_t length;
    std::uint32_t lines;
    /// A line's number has the digits outer, major, minor and inner. These are the bases of the last three.
    Divisor majors;
    Divisor minors;
    Divisor inners;
    Strides in;
    Strides out;
    TurnPart turn;  ///< Zero but in the earlier passes of a long transform.
    Direction direction;

    [[nodiscard]] Line line(std::uint32_t number) const {
        if (in.is_row()) return {number * in.outer, number * out.outer, 0};
        const std::uint32_t above_inner = inners.divide(number);
        const std::uint32_t above_minor = minors.divide(above_inner);
        const std::uint32_t outer = majors.divide(above_minor);
        const std::uint32_t major = above_minor - outer * majors.value();
        const std::uint32_t minor = above_inner - above_minor * minors.value();
        const std::uint32_t inner = number - above_inner * inners.value();
        const auto offset = [&](const Strides& by) {
            return outer * by.outer + major * by.major + minor * by.minor + inner;
        };
        return {offset(in), offset(out), major * minors.value() + minor};
    }
};

/// The pass that transforms `axis` whole.
inline Pass pass_along(Axis axis, const Operand& in, const Operand& out, Direction direction) {
    return {.length = axis.length,
            .lines = axis.outer * axis.inner,
            .inners = Divisor(axis.inner),
            .in = {.outer = in.stride, .point = axis.inner},
            .out = {.outer = out.stride, .point = axis.inner},
            .direction = direction};
}

/// What the kernel for powers of two can do to a line while it holds it.
enum class Fusion : std::uint8_t {
    none,
    real_forward,  ///< A line is twice as many real points, and gives one more frequency than its length.
    real_inverse,  ///< The reverse. `Direction` gives only the scale.
    convolution,   ///< Bluestein's method, for a signal of at most half the pass's length.
};

/// The tables of Bluestein's method for one length.
struct Chirp {
    Signals signal;    ///< exp(-pi i n^2 / length), for each n below the length.
    Signals spectrum;  ///< The transform of its conjugate, wrapped round a longer power of two, over that length.
};

/// Whether the kernel for powers of two takes `length`, in tiles of `lines` or more.
inline bool suits_power_of_two(const Tuning& tuning, std::uint32_t length, std::uint32_t lines) {
    constexpr std::uint32_t shortest = 16;
    return std::has_single_bit(length) && length >= shortest && length <= tuning.largest_tile / lines;
}

/// Needs: a length that suits it.
Result<void> run_power_of_two(const Context& context, const Pass& pass, const Signals& in, const Signals& out,
                              Fusion fusion = Fusion::none, const Chirp& chirp = {});

/// Whether `length` has no prime factor above 13.
bool is_smooth(std::uint32_t length);

/// Needs: a smooth length, up to the tuning's largest mixed tile.
Result<void> run_mixed_radix(const Context& context, const Pass& pass, const Signals& in, const Signals& out);

}  // namespace lanewise::algo::fourier
