#include "algo/fft/transform.hpp"

#include "algo/fft/parts.hpp"
#include "algo/fft/pointwise.hpp"
#include "message/message.hpp"
#include "runtime/allocation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

namespace lanewise::algo::fourier {
namespace {

bool fits_one_pass(const Tuning& tuning, std::uint32_t length, std::uint32_t lines) {
    return suits_power_of_two(tuning, length, lines) || length <= tuning.largest_mixed_tile / lines;
}

std::uint32_t fewest_lines(const Tuning& tuning, Axis axis) { return axis.inner == 1 ? 1 : tuning.fewest_columns; }

Result<void> run(const Context& context, const Pass& pass, const Signals& in, const Signals& out) {
    if (suits_power_of_two(context.tuning, pass.length, 1)) return run_power_of_two(context, pass, in, out);
    return run_mixed_radix(context, pass, in, out);
}

/// The lengths of a long transform's passes. With two passes, `middle` is 1.
struct Factors {
    std::uint32_t first;
    std::uint32_t middle;
    std::uint32_t last;
};

/// The fewest factors of a smooth length that each fit a pass, and as near to each other as they can be.
std::optional<Factors> factorise(const Tuning& tuning, std::uint32_t length) {
    const std::uint32_t longest = std::max(tuning.largest_tile, tuning.largest_mixed_tile) / tuning.fewest_columns;
    const auto fits = [&](std::uint32_t factor) { return fits_one_pass(tuning, factor, tuning.fewest_columns); };
    const auto in_two = [&](std::uint32_t whole) -> std::optional<Factors> {
        for (auto first = static_cast<std::uint32_t>(std::sqrt(whole)); first > 1 && whole / first <= longest;
             --first) {
            if (whole % first == 0 && fits(first) && fits(whole / first)) return Factors{first, 1, whole / first};
        }
        return std::nullopt;
    };
    if (const std::optional<Factors> two = in_two(length)) return two;
    for (auto first = static_cast<std::uint32_t>(std::cbrt(length + 0.5)); first > 1; --first) {
        if (length % first != 0 || !fits(first)) continue;
        if (const std::optional<Factors> rest = in_two(length / first)) return Factors{first, rest->first, rest->last};
    }
    return std::nullopt;
}

/// With n = (n1, n2, n3) in the bases `factors`, the first pass transforms over n1 and writes [n3][n2][k1] to `work`.
/// Each later pass turns one more digit into a frequency where it lies, which ends in natural order.
/// Needs: `work` is apart from `in`.
Result<void> run_passes(const Context& context, Axis axis, Factors factors, const Operand& in, const Operand& work,
                        const Operand& out, Direction direction) {
    const std::uint32_t after_first = factors.first * axis.inner;
    const std::uint32_t after_middle = factors.middle * after_first;
    const Pass first{
        .length = factors.first,
        .lines = axis.outer * (axis.block() / factors.first),
        .majors = Divisor(factors.middle),
        .minors = Divisor(factors.last),
        .inners = Divisor(axis.inner),
        .in = {in.stride, factors.last * axis.inner, axis.inner, axis.block() / factors.first},
        .out = {work.stride, after_first, after_middle, axis.inner},
        .turn = TurnPart(axis.length),
        .direction = direction.unscaled(),
    };
    LW_TRY(run(context, first, in.points, work.points));

    if (factors.middle > 1) {
        const Strides strides{.outer = work.stride, .minor = after_middle, .point = after_first};
        const Pass middle{
            .length = factors.middle,
            .lines = axis.outer * factors.last * after_first,
            .minors = Divisor(factors.last),
            .inners = Divisor(after_first),
            .in = strides,
            .out = strides,
            .turn = TurnPart(factors.middle * factors.last),
            .direction = direction.unscaled(),
        };
        LW_TRY(run(context, middle, work.points, work.points));
    }
    return run(context, pass_along({axis.outer, factors.last, after_middle}, work, out, direction), work.points,
               out.points);
}

Result<void> transform_in_passes(Context& context, Axis axis, Factors factors, const Operand& in, const Operand& out,
                                 Direction direction) {
    if (!lanewise::detail::overlap(region_of(in.points), region_of(out.points))) {
        return run_passes(context, axis, factors, in, out, out, direction);
    }
    return in_parts(
        context, axis.outer, axis.block(), points_per_scratch(context), [&](auto first, auto count) -> Result<void> {
            const Operand work{LW_TRY(context.scratch.take(count * axis.block())), axis.block()};
            return run_passes(context, {count, axis.length, axis.inner}, factors, LW_TRY(blocks_of(in, first, count)),
                              work, LW_TRY(blocks_of(out, first, count)), direction);
        });
}

/// Bluestein's method: as 2 n k = n^2 + k^2 - (k - n)^2, a transform is a convolution with a chirp between two
/// products with it, and a convolution may be padded to a power of two.
Result<void> transform_by_convolution(Context& context, Axis axis, const Operand& in, const Operand& out,
                                      Direction direction) {
    const Stream& stream = context.stream;
    const std::uint32_t padded = std::bit_ceil(2 * axis.length - 1);
    const Chirp chirp{LW_TRY(context.scratch.take(axis.length)), LW_TRY(context.scratch.take(padded))};
    {
        const Scratch::Scope scope(context.scratch);
        const Operand wrapped{LW_TRY(context.scratch.take(padded)), padded};
        LW_TRY(make_chirp(stream, chirp.signal, wrapped.points));
        LW_TRY(transform_axis(context, {1, padded}, wrapped, {chirp.spectrum, padded},
                              {.scale = 1.F / static_cast<float>(padded)}));
    }
    if (suits_power_of_two(context.tuning, padded, 1)) {
        return run_power_of_two(context, pass_along({axis.outer, padded, axis.inner}, in, out, direction), in.points,
                                out.points, Fusion::convolution, chirp);
    }

    const std::uint32_t block = padded * axis.inner;
    return in_parts(
        context, axis.outer, block, points_per_scratch(context), [&](auto first, auto count) -> Result<void> {
            const Axis longer{count, padded, axis.inner};
            const Operand signals{LW_TRY(context.scratch.take(count * block)), block};
            const Operand spectra{LW_TRY(context.scratch.take(count * block)), block};
            LW_TRY(modulate(stream, longer, LW_TRY(blocks_of(in, first, count)), chirp.signal, signals, direction, {}));
            LW_TRY(transform_axis(context, longer, signals, spectra, {}));
            LW_TRY(modulate(stream, longer, spectra, chirp.spectrum, spectra, {}, {}));
            LW_TRY(transform_axis(context, longer, spectra, signals, inverse));
            return modulate(stream, {count, axis.length, axis.inner}, signals, chirp.signal,
                            LW_TRY(blocks_of(out, first, count)), {}, direction);
        });
}

}  // namespace

Result<void> transform_axis(Context& context, Axis axis, const Operand& in, const Operand& out, Direction direction) {
    const Tuning& tuning = context.tuning;
    const Scratch::Scope scope(context.scratch);
    if (is_smooth(axis.length)) {
        if (fits_one_pass(tuning, axis.length, fewest_lines(tuning, axis))) {
            return run(context, pass_along(axis, in, out, direction), in.points, out.points);
        }
        if (const std::optional<Factors> factors = factorise(tuning, axis.length)) {
            return transform_in_passes(context, axis, *factors, in, out, direction);
        }
    }
    if (std::has_single_bit(axis.length)) {
        return failure(ErrorKind::unsupported, "fft: {} has too little shared memory for a transform of {} points",
                       context.device.name, axis.length);
    }
    return transform_by_convolution(context, axis, in, out, direction);
}

Result<void> transform_axes(Context& context, Sizes sizes, std::uint32_t inner, Signals in, const Signals& out,
                            Direction direction) {
    for (std::size_t dimension = sizes.size(); dimension-- > 0;) {
        const auto length = static_cast<std::uint32_t>(sizes[dimension]);
        const std::uint32_t block = length * inner;
        const Axis axis{static_cast<std::uint32_t>(out.size() / block), length, inner};
        LW_TRY(transform_axis(context, axis, {in, block}, {out, block}, direction));
        in = out;
        inner = block;
        direction = direction.unscaled();
    }
    return {};
}

Result<void> transform_complex(Context& context, Sizes sizes, const Signals& in, const Signals& out,
                               Direction direction) {
    const std::uint32_t points = product(sizes);
    return in_parts(context, in.size() / points, points, points_per_launch(context),
                    [&](auto first, auto count) -> Result<void> {
                        return transform_axes(context, sizes, 1, LW_TRY(blocks_of(in, points, first, count)),
                                              LW_TRY(blocks_of(out, points, first, count)), direction);
                    });
}

}  // namespace lanewise::algo::fourier
