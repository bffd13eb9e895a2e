#pragma once
// Convolution on tensor cores, whose patches go straight from the images to shared memory.

#include "algo/convolution/patches.hpp"

#include <lanewise/device.hpp>
#include <lanewise/stream.hpp>

namespace lanewise::algo::detail {

template <class T>
bool suits_implicit(const DeviceInfo& device, const Convolution<T>& job) {
    return (device.compute_capability >= 80 || device.kind == DeviceKind::check) && job.patches.channels % 8 == 0 &&
           job.x.size() > 0 && job.x.is_aligned_to(16) && job.filters.is_aligned_to(16);
}

/// For `half` and `bfloat16`. Needs: `suits_implicit`.
template <class T>
Result<void> convolve_implicitly(const Stream& stream, const DeviceInfo& device, const Convolution<T>& job);

}  // namespace lanewise::algo::detail
