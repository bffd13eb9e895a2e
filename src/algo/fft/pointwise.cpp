#include "algo/fft/pointwise.hpp"

#include "algo/fft/butterfly.hpp"

#include <lanewise/extent.hpp>
#include <lanewise/view.hpp>

#include <algorithm>

namespace lanewise::algo::fourier {
namespace {

/// n^2 / (2 length) of a turn. The square has up to 60 bits, so the fraction needs 96.
class ChirpAngle {
public:
    explicit ChirpAngle(std::uint64_t length) {
        const __uint128_t fraction = (__uint128_t{1} << 95) / length;
        high_ = static_cast<std::uint64_t>(fraction >> 32);
        low_ = static_cast<std::uint32_t>(fraction);
    }

    Angle operator()(std::uint32_t n) const {
        const std::uint64_t once = high_ * n + (std::uint64_t{low_} * n >> 32);
        return static_cast<Angle>(once * n >> 32);
    }

private:
    std::uint64_t high_;
    std::uint32_t low_;
};

}  // namespace

Result<void> make_chirp(const Stream& stream, const Signals& signal, const Signals& wrapped) {
    const auto length = static_cast<std::uint32_t>(signal.size());
    const auto padded = static_cast<std::uint32_t>(wrapped.size());
    const auto fill = [=, angle = ChirpAngle(length)](Index n, Slice<Complex> own, Disjoint<Complex> conjugates) {
        const std::uint32_t distance = std::min<std::uint32_t>(n, padded - n);
        const Complex value = distance < length ? twiddle(angle(distance)) : Complex{};
        if (n < length) own[n] = value;
        conjugates[n] = value.conjugate();
    };
    return stream.launch(padded, fill, signal, wrapped);
}

Result<void> modulate(const Stream& stream, Axis axis, const Operand& in, const Signals& factors, const Operand& out,
                      Direction before, Direction after) {
    const auto multiply = [=, in_stride = in.stride, out_stride = out.stride](
                              Point<3> at, Slice<const Complex> from, Slice<const Complex> by, Slice<Complex> to) {
        const auto [outer, n, inner] = at;
        const std::uint32_t offset = n * axis.inner + inner;
        to[outer * out_stride + offset] =
            n < by.size() ? after.on_store(before.on_load(from[outer * in_stride + offset]) * by[n]) : Complex{};
    };
    return stream.launch(Extent{axis.outer, axis.length, axis.inner}, multiply, in.points, factors, out.points);
}

Result<void> unfold_spectra(const Stream& stream, const Signals& rows, std::uint32_t half) {
    const auto unfold = [half, turn = TurnPart(2 * half)](Point<2> at, Slice<Complex> points) {
        const auto [row, k] = at;
        const std::uint32_t start = row * (half + 1);
        const Complex own = points[start + k];
        const Complex mirrored = points[start + (k == 0 ? 0 : half - k)];
        const Complex root = twiddle(turn.times(k));
        points[start + k] = unfold_real(own, mirrored, root) * 0.5F;
        points[start + half - k] = unfold_real(mirrored, own, {-root.real, root.imaginary}) * 0.5F;
    };
    return stream.launch(Extent{rows.size() / (half + 1), half / 2 + 1}, unfold, rows);
}

Result<void> fold_spectra(const Stream& stream, const Signals& in, const Signals& out, std::uint32_t half) {
    const auto fold = [half, turn = TurnPart(2 * half)](Point<2> at, Slice<const Complex> from, Slice<Complex> to) {
        const auto [row, k] = at;
        Complex own = from[row * (half + 1) + k].conjugate();
        Complex mirrored = from[row * (half + 1) + half - k].conjugate();
        if (k == 0) own.imaginary = mirrored.imaginary = 0;
        const Complex root = twiddle(turn.times(k));
        to[row * half + k] = unfold_real(own, mirrored, root).conjugate();
        if (k > 0) to[row * half + half - k] = unfold_real(mirrored, own, {-root.real, root.imaginary}).conjugate();
    };
    return stream.launch(Extent{out.size() / half, half / 2 + 1}, fold, in, out);
}

Result<void> widen(const Stream& stream, const BufferSlice<float>& in, const Signals& out) {
    const auto copy = [](Index i, Slice<const float> from, Disjoint<Complex> to) { to[i] = {from[i], 0}; };
    return stream.launch(in.size(), copy, in, out);
}

Result<void> take_real_parts(const Stream& stream, const Signals& in, const BufferSlice<float>& out) {
    const auto copy = [](Index i, Slice<const Complex> from, Disjoint<float> to) { to[i] = from[i].real; };
    return stream.launch(out.size(), copy, in, out);
}

Result<void> resize_spectra(const Stream& stream, const Signals& in, std::uint32_t in_length, const Signals& out,
                            std::uint32_t out_length) {
    const auto resize = [=](Point<2> at, Slice<const Complex> from, Slice<Complex> to) {
        const auto [row, k] = at;
        const bool is_held = k < in_length;
        const Complex value = from[row * in_length + (is_held ? k : out_length - k)];
        to[row * out_length + k] = {value.real, k == 0 ? 0 : is_held ? value.imaginary : -value.imaginary};
    };
    return stream.launch(Extent{in.size() / in_length, out_length}, resize, in, out);
}

}  // namespace lanewise::algo::fourier
