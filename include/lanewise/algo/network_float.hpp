#pragma once

#include <lanewise/numeric.hpp>

#include <concepts>

namespace lanewise::algo {

/// The element types of the network blocks. Arithmetic is in `float` for all of them.
template <class T>
concept NetworkFloat = std::same_as<T, float> || std::same_as<T, half> || std::same_as<T, bfloat16>;

}  // namespace lanewise::algo
