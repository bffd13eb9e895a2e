#pragma once

#include <lanewise/algo/network_float.hpp>
#include <lanewise/buffer.hpp>
#include <lanewise/stream.hpp>

namespace lanewise::algo::detail {

/// Adds up the rows of `matrix`, each as long as `sums`, in an order that depends on the shape alone.
/// `From` is `float` or `T`.
template <NetworkFloat From, NetworkFloat T>
Result<void> sum_columns(const Stream& stream, const BufferSlice<From>& matrix, const BufferSlice<T>& sums);

}  // namespace lanewise::algo::detail
