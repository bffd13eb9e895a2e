#pragma once
// Convolution on any device: the patches are written out, some rows at a time, for an ordinary GEMM.

#include "algo/convolution/patches.hpp"

#include <lanewise/device.hpp>
#include <lanewise/stream.hpp>

namespace lanewise::algo::detail {

template <class T>
Result<void> convolve_unfolded(const Stream& stream, const DeviceInfo& device, const Convolution<T>& job);

/// The other way round: `job.y` is the result's gradient, and `job.filters`, which is not empty, becomes theirs.
template <class T>
Result<void> correlate_unfolded(const Stream& stream, const DeviceInfo& device, const Convolution<T>& job);

}  // namespace lanewise::algo::detail
