#pragma once
// Steps that need no type of the user's, and so are compiled once.

#include <lanewise/buffer.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

#include <cstdint>

namespace lanewise::algo::detail::parallel {

/// Writes zeros with a kernel, so that a replay writes them too.
Result<void> clear(const Stream& stream, const BufferSlice<std::uint32_t>& words);

/// Inclusive sums, in place.
Result<void> sum_up(const Stream& stream, const BufferSlice<std::uint64_t>& counts);

}  // namespace lanewise::algo::detail::parallel
