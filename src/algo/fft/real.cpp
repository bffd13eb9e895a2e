#include "algo/fft/real.hpp"

#include "algo/fft/parts.hpp"
#include "algo/fft/pointwise.hpp"

namespace lanewise::algo::fourier {
namespace {

/// The real signals' side of a batch of rows, and their spectra.
struct RealRows {
    std::uint32_t length;
    BufferSlice<float> signals;
    Signals spectra;

    [[nodiscard]] std::uint32_t count() const { return static_cast<std::uint32_t>(signals.size() / length); }
    [[nodiscard]] std::uint32_t frequencies() const { return length / 2 + 1; }
    /// Whether the real points can be taken as half as many complex ones.
    [[nodiscard]] bool is_paired() const { return length % 2 == 0 && signals.is_aligned_to(alignof(Complex)); }

    /// Calls `run(part, scratch)`, with a complex point of scratch for each real point of the part.
    template <class Run>
    Result<void> through_scratch(Context& context, Run run) const {
        return in_parts(context, count(), length, points_per_scratch(context),
                        [&](auto first, auto rows) -> Result<void> {
                            const RealRows part{length, LW_TRY(blocks_of(signals, length, first, rows)),
                                                LW_TRY(blocks_of(spectra, frequencies(), first, rows))};
                            return run(part, Operand{LW_TRY(context.scratch.take(part.signals.size())), length});
                        });
    }
};

Result<void> transform_real_rows(Context& context, const RealRows& rows, float scale) {
    const Direction direction{.scale = scale};
    if (!rows.is_paired()) {
        return rows.through_scratch(context, [&](const RealRows& part, const Operand& wide) -> Result<void> {
            LW_TRY(widen(context.stream, part.signals, wide.points));
            LW_TRY(transform_axis(context, {part.count(), part.length}, wide, wide, direction));
            return resize_spectra(context.stream, wide.points, part.length, part.spectra, part.frequencies());
        });
    }
    const Axis axis{rows.count(), rows.length / 2};
    const Operand in{LW_TRY(rows.signals.as<Complex>()), axis.length};
    const Operand out{rows.spectra, rows.frequencies()};
    if (suits_power_of_two(context.tuning, axis.length, 1)) {
        return run_power_of_two(context, pass_along(axis, in, out, direction), in.points, out.points,
                                Fusion::real_forward);
    }
    LW_TRY(transform_axis(context, axis, in, out, direction));
    return unfold_spectra(context.stream, out.points, axis.length);
}

Result<void> transform_rows_to_real(Context& context, const RealRows& rows, float scale) {
    const Direction direction{inverse.imaginary_sign, scale};
    if (!rows.is_paired()) {
        return rows.through_scratch(context, [&](const RealRows& part, const Operand& wide) -> Result<void> {
            LW_TRY(resize_spectra(context.stream, part.spectra, part.frequencies(), wide.points, part.length));
            LW_TRY(transform_axis(context, {part.count(), part.length}, wide, wide, direction));
            return take_real_parts(context.stream, wide.points, part.signals);
        });
    }
    const Axis axis{rows.count(), rows.length / 2};
    const Operand in{rows.spectra, rows.frequencies()};
    const Operand out{LW_TRY(rows.signals.as<Complex>()), axis.length};
    if (suits_power_of_two(context.tuning, axis.length, 1)) {
        return run_power_of_two(context, pass_along(axis, in, out, direction), in.points, out.points,
                                Fusion::real_inverse);
    }
    LW_TRY(fold_spectra(context.stream, in.points, out.points, axis.length));
    return transform_axis(context, axis, out, out, direction);
}

/// Calls `run` on the rows of as many whole signals as have `most_points` in their spectra.
template <class Run>
Result<void> in_real_parts(Context& context, Sizes sizes, const BufferSlice<float>& signals, const Signals& spectra,
                           std::uint64_t most_points, Run run) {
    const auto length = static_cast<std::uint32_t>(sizes.back());
    const std::uint32_t points = product(sizes);
    const std::uint32_t frequencies = points / length * (length / 2 + 1);
    return in_parts(context, signals.size() / points, frequencies, most_points,
                    [&](auto first, auto count) -> Result<void> {
                        return run(RealRows{length, LW_TRY(blocks_of(signals, points, first, count)),
                                            LW_TRY(blocks_of(spectra, frequencies, first, count))});
                    });
}

}  // namespace

Result<void> transform_real(Context& context, Sizes sizes, const BufferSlice<float>& in, const Signals& out,
                            float scale) {
    const Sizes others = sizes.first(sizes.size() - 1);
    return in_real_parts(context, sizes, in, out, points_per_launch(context),
                         [&](const RealRows& rows) -> Result<void> {
                             LW_TRY(transform_real_rows(context, rows, scale));
                             return transform_axes(context, others, rows.frequencies(), rows.spectra, rows.spectra, {});
                         });
}

Result<void> transform_to_real(Context& context, Sizes sizes, const Signals& in, const BufferSlice<float>& out,
                               float scale) {
    const Sizes others = sizes.first(sizes.size() - 1);
    const std::uint64_t most = others.empty() ? points_per_launch(context) : points_per_scratch(context);
    return in_real_parts(context, sizes, out, in, most, [&](RealRows rows) -> Result<void> {
        if (!others.empty()) {
            const Signals columns = LW_TRY(context.scratch.take(rows.spectra.size()));
            LW_TRY(transform_axes(context, others, rows.frequencies(), rows.spectra, columns, inverse));
            rows.spectra = columns;
        }
        return transform_rows_to_real(context, rows, scale);
    });
}

}  // namespace lanewise::algo::fourier
