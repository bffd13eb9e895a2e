#pragma once
// Discrete Fourier transforms in single precision, of any length, with NumPy's signs, layouts and normalisations.
//
// A buffer holds a batch of signals, one after another; its size says how many. No plan is needed, and nothing is
// kept between calls.

#include <lanewise/buffer.hpp>
#include <lanewise/extent.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <span>

namespace lanewise::algo {

/// The size of one signal, which is transformed along each of its dimensions: a length, `Extent{rows, columns}` or
/// `Extent{depth, rows, columns}`. It has at most 2^30 points.
class SignalShape {
public:
    static constexpr std::size_t most_dimensions = 3;

    constexpr SignalShape(std::uint64_t length) : sizes_{length}, rank_(1) {}
    template <std::size_t Rank>
        requires(Rank <= most_dimensions)
    constexpr SignalShape(Extent<Rank> extent) : rank_(Rank) {
        for (std::size_t dimension = 0; dimension < Rank; ++dimension) sizes_[dimension] = extent[dimension];
    }

    [[nodiscard]] constexpr std::span<const std::uint64_t> sizes() const { return {sizes_.data(), rank_}; }

private:
    std::array<std::uint64_t, most_dimensions> sizes_{};
    std::size_t rank_;
};

/// Which direction divides by the number of points. Give both directions the same, and one undoes the other.
enum class FftNorm : std::uint8_t {
    backward,  ///< The inverse transform.
    ortho,     ///< Each, by the square root.
    forward,   ///< The forward transform.
    none,      ///< Neither, as in FFTW and cuFFT: the round trip multiplies by the number of points.
};

/// out[k] = sum of in[n] exp(-2 pi i n k / N). `out` is apart from `in`, or the very same range.
[[nodiscard]] Result<void> fft(const Stream& stream, const BufferSlice<std::complex<float>>& in,
                               const BufferSlice<std::complex<float>>& out, SignalShape shape,
                               FftNorm norm = FftNorm::backward);

/// The inverse of `fft`, with exp(+2 pi i n k / N).
[[nodiscard]] Result<void> ifft(const Stream& stream, const BufferSlice<std::complex<float>>& in,
                                const BufferSlice<std::complex<float>>& out, SignalShape shape,
                                FftNorm norm = FftNorm::backward);

/// The `fft` of real signals. Of the last dimension's N frequencies, `out` holds the first N / 2 + 1; the others are
/// their conjugates. `in` and `out` are apart.
[[nodiscard]] Result<void> rfft(const Stream& stream, const BufferSlice<float>& in,
                                const BufferSlice<std::complex<float>>& out, SignalShape shape,
                                FftNorm norm = FftNorm::backward);

/// The inverse of `rfft`. `shape` is that of the real signal, and `in` is left as it was.
[[nodiscard]] Result<void> irfft(const Stream& stream, const BufferSlice<std::complex<float>>& in,
                                 const BufferSlice<float>& out, SignalShape shape, FftNorm norm = FftNorm::backward);

}  // namespace lanewise::algo
