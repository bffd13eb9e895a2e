#pragma once
// The steps before and after a complex transform, for the lengths where no kernel fuses them.

#include "algo/fft/pass.hpp"

#include <cstdint>

namespace lanewise::algo::fourier {

/// Writes Chirp::signal, and into `wrapped` what Chirp::spectrum is the transform of.
Result<void> make_chirp(const Stream& stream, const Signals& signal, const Signals& wrapped);

/// Writes `out` along `axis`: row n is `in`'s times `factors[n]`, or zero beyond those. `before` loads, `after` stores.
Result<void> modulate(const Stream& stream, Axis axis, const Operand& in, const Signals& factors, const Operand& out,
                      Direction before, Direction after);

/// In each row of `half + 1` points, turns the transform of `half` pairs of real points into that of the real signal.
Result<void> unfold_spectra(const Stream& stream, const Signals& rows, std::uint32_t half);

/// The reverse, from rows of `half + 1` points to rows of `half`. It doubles them.
Result<void> fold_spectra(const Stream& stream, const Signals& in, const Signals& out, std::uint32_t half);

/// Gives each real point an imaginary part of zero.
Result<void> widen(const Stream& stream, const BufferSlice<float>& in, const Signals& out);
Result<void> take_real_parts(const Stream& stream, const Signals& in, const BufferSlice<float>& out);

/// Takes the spectra of real signals from rows of `in_length` points to rows of `out_length`: it drops frequencies, or
/// adds the conjugates that complete those of an odd `out_length`.
Result<void> resize_spectra(const Stream& stream, const Signals& in, std::uint32_t in_length, const Signals& out,
                            std::uint32_t out_length);

}  // namespace lanewise::algo::fourier
