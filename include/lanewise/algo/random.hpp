#pragma once
// Buffers of random numbers.
//
// Each call gives what that many draws from the generator would give, in order, and leaves the generator after them.
// So the values do not depend on the device, on alignment, or on how a buffer is divided among calls. Normals alone
// may differ between devices, in their last bits. A recording keeps the generator's state, and repeats its numbers.

#include <lanewise/algo/network_float.hpp>
#include <lanewise/algo/philox.hpp>
#include <lanewise/buffer.hpp>
#include <lanewise/numeric.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

#include <cstdint>
#include <type_traits>

namespace lanewise::algo {

/// The generator's words.
[[nodiscard]] Result<void> random_bits(const Stream& stream, Philox& generator, const BufferSlice<std::uint32_t>& out);

/// Integers of 32 or 64 bits from `least` to `most`, both included, as Philox::integer gives them.
template <detail::RandomInteger T>
[[nodiscard]] Result<void> random_integers(const Stream& stream, Philox& generator, const BufferSlice<T>& out,
                                           std::type_identity_t<T> least, std::type_identity_t<T> most);

/// Numbers from `low` up to, but never reaching, `high`. For `half` and `bfloat16` the bounds are first rounded to
/// that type. With the default bounds, floats are those of Philox::uniform.
template <NetworkFloat T>
[[nodiscard]] Result<void> random_uniform(const Stream& stream, Philox& generator, const BufferSlice<T>& out,
                                          float low = 0, float high = 1);

/// `mean + deviation * generator.normal()`, rounded to `T`.
template <NetworkFloat T>
[[nodiscard]] Result<void> random_normal(const Stream& stream, Philox& generator, const BufferSlice<T>& out,
                                         float mean = 0, float deviation = 1);

}  // namespace lanewise::algo
