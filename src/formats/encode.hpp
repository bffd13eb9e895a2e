#pragma once
// Rounds floats into the blocks of a weight type.

#include "formats/element_type.hpp"

namespace lanewise::formats {

/// False, with `blocks` in any state, if a value is not finite or is too large for the type.
/// Needs: F32, F16, Q8_0, Q4_0, Q5_0, Q4_K or Q6_K; `blocks` has room for exactly `values`.
[[nodiscard]] bool encode(ElementType type, std::span<const float> values, std::span<std::byte> blocks);

}  // namespace lanewise::formats
