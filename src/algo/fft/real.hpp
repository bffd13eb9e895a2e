#pragma once
// Transforms of real signals, by way of complex ones. The real points may start anywhere.

#include "algo/fft/transform.hpp"

namespace lanewise::algo::fourier {

/// Needs, as does the next: as many whole spectra as signals, apart from them and aligned for `Complex`.
Result<void> transform_real(Context& context, Sizes sizes, const BufferSlice<float>& in, const Signals& out,
                            float scale);

Result<void> transform_to_real(Context& context, Sizes sizes, const Signals& in, const BufferSlice<float>& out,
                               float scale);

}  // namespace lanewise::algo::fourier
