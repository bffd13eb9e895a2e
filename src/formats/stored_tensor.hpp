#pragma once
// A tensor as a file lists it, before any model gives it a meaning.

#include <lanewise/result.hpp>

#include "formats/element_type.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::formats {

/// The most tensors that a model may have, over all its shards.
inline constexpr std::size_t max_tensors = 1 << 18;

struct StoredTensor {
    std::string name;
    std::string type_name;             ///< In the format's own spelling, such as "Q4_K".
    std::optional<ElementType> type;   ///< Absent for a type that cannot be decoded.
    std::vector<std::uint64_t> shape;  ///< Outermost dimension first, in every format.
    std::span<const std::byte> bytes;  ///< Empty for a type whose size is not known.
};

/// The product of the dimensions. Absent above 2^48, so that sizes in bytes cannot overflow.
std::optional<std::uint64_t> value_count(std::span<const std::uint64_t> shape);

/// "[4096, 32000]".
std::string shape_text(std::span<const std::uint64_t> shape);

/// Refuses too many tensors, two of one name, and two that share bytes, by which a small file could claim to be a
/// huge model.
Result<void> check_distinct(std::span<const StoredTensor> tensors, std::string_view file);

}  // namespace lanewise::formats
