#include <lanewise/algo/fft.hpp>

#include "algo/fft/real.hpp"
#include "algo/fft/transform.hpp"
#include "message/message.hpp"

#include <lanewise/detail/algo/arguments.hpp>

#include <algorithm>
#include <cmath>
#include <string_view>

namespace lanewise::algo {
namespace {

using namespace detail;
using fourier::Signals;
using Spectra = BufferSlice<std::complex<float>>;

constexpr std::uint64_t most_points = 1U << 30;

/// One side of a call: its buffer's size, and whether it holds only half of each spectrum.
struct Side {
    std::string_view name;
    std::uint64_t elements;
    bool is_halved = false;
};

/// The points of one signal, or zero if there is nothing to do. An error unless each side holds the same number of
/// whole signals.
Result<std::uint64_t> check_sizes(std::string_view operation, SignalShape shape, Side in, Side out) {
    const fourier::Sizes sizes = shape.sizes();
    std::uint64_t points = 1;
    for (const std::uint64_t size : sizes) points = std::min(points * std::min(size, 2 * most_points), 2 * most_points);
    const auto mismatch = [&](Side side, std::string_view rule) {
        return shape_mismatch(operation, {side.name, {{side.elements}}}, {"a signal", sizes}, rule);
    };
    if (points > most_points) return mismatch(in, "a signal may have at most 2^30 points");

    const auto per_signal = [&](Side side) {
        return side.is_halved && points > 0 ? points / sizes.back() * (sizes.back() / 2 + 1) : points;
    };
    const std::uint64_t signals = points == 0 ? 0 : in.elements / per_signal(in);
    if (signals * per_signal(in) != in.elements) {
        return mismatch(in, text("in must hold a whole number of {}, of {} each", in.is_halved ? "spectra" : "signals",
                                 per_signal(in)));
    }
    if (signals * per_signal(out) != out.elements) {
        return shape_mismatch(operation, {in.name, {{in.elements}}}, {out.name, {{out.elements}}},
                              text("out must have {}: {} for every {} of in", signals * per_signal(out),
                                   per_signal(out), per_signal(in)));
    }
    return signals == 0 ? 0 : points;
}

/// `dividing` is the normalisation under which this direction divides by `points`.
float scale_of(FftNorm norm, FftNorm dividing, std::uint64_t points) {
    const auto count = static_cast<double>(points);
    return static_cast<float>(norm == FftNorm::ortho ? 1 / std::sqrt(count) : norm == dividing ? 1 / count : 1);
}

/// std::complex<float> is aligned only as a float is, so a slice that was made from floats may start between two of the
/// kernels' points. Such a one is copied.
class Aligned {
public:
    static Result<Aligned> output(const Stream& stream, const Spectra& given) {
        if (given.is_aligned_to(alignof(fourier::Complex))) return Aligned(given, given, false);
        return Aligned(given, LW_TRY(stream.alloc_for_overwrite<std::complex<float>>(given.size())), true);
    }
    static Result<Signals> input(const Stream& stream, const Spectra& given) {
        const Aligned aligned = LW_TRY(output(stream, given));
        if (aligned.is_copy_) LW_TRY(stream.copy(aligned.used_, given));
        return aligned.points();
    }

    [[nodiscard]] Result<Signals> points() const { return used_.as<fourier::Complex>(); }
    [[nodiscard]] Result<void> finish(const Stream& stream) const {
        return is_copy_ ? stream.copy(given_, used_) : Result<void>{};
    }

private:
    Aligned(Spectra given, Spectra used, bool is_copy)
        : given_(std::move(given)), used_(std::move(used)), is_copy_(is_copy) {}

    Spectra given_;
    Spectra used_;
    bool is_copy_;
};

Result<void> complex_to_complex(std::string_view operation, const Stream& stream, const Spectra& in, const Spectra& out,
                                SignalShape shape, FftNorm norm, bool is_inverse) {
    fourier::Context context{stream, *LW_TRY(device_of(stream))};
    const std::uint64_t points = LW_TRY(check_sizes(operation, shape, {"in", in.size()}, {"out", out.size()}));
    if (points == 0) return {};
    LW_TRY(check_apart(operation, {"out", region_of(out)}, {{"in", region_of(in)}}, InPlace::allowed));
    const fourier::Direction direction{is_inverse ? -1.F : 1.F,
                                       scale_of(norm, is_inverse ? FftNorm::backward : FftNorm::forward, points)};
    const Aligned result = LW_TRY(Aligned::output(stream, out));
    LW_TRY(fourier::transform_complex(context, shape.sizes(), LW_TRY(Aligned::input(stream, in)),
                                      LW_TRY(result.points()), direction));
    return result.finish(stream);
}

}  // namespace

Result<void> fft(const Stream& stream, const Spectra& in, const Spectra& out, SignalShape shape, FftNorm norm) {
    return complex_to_complex("fft", stream, in, out, shape, norm, false);
}

Result<void> ifft(const Stream& stream, const Spectra& in, const Spectra& out, SignalShape shape, FftNorm norm) {
    return complex_to_complex("ifft", stream, in, out, shape, norm, true);
}

Result<void> rfft(const Stream& stream, const BufferSlice<float>& in, const Spectra& out, SignalShape shape,
                  FftNorm norm) {
    fourier::Context context{stream, *LW_TRY(device_of(stream))};
    const std::uint64_t points = LW_TRY(check_sizes("rfft", shape, {"in", in.size()}, {"out", out.size(), true}));
    if (points == 0) return {};
    LW_TRY(check_apart("rfft", {"out", region_of(out)}, {{"in", region_of(in)}}));
    const Aligned result = LW_TRY(Aligned::output(stream, out));
    LW_TRY(fourier::transform_real(context, shape.sizes(), in, LW_TRY(result.points()),
                                   scale_of(norm, FftNorm::forward, points)));
    return result.finish(stream);
}

Result<void> irfft(const Stream& stream, const Spectra& in, const BufferSlice<float>& out, SignalShape shape,
                   FftNorm norm) {
    fourier::Context context{stream, *LW_TRY(device_of(stream))};
    const std::uint64_t points = LW_TRY(check_sizes("irfft", shape, {"in", in.size(), true}, {"out", out.size()}));
    if (points == 0) return {};
    LW_TRY(check_apart("irfft", {"out", region_of(out)}, {{"in", region_of(in)}}));
    return fourier::transform_to_real(context, shape.sizes(), LW_TRY(Aligned::input(stream, in)), out,
                                      scale_of(norm, FftNorm::backward, points));
}

}  // namespace lanewise::algo
