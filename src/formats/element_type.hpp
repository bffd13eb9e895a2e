#pragma once
// How the numbers of a tensor are stored in a file.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace lanewise::formats {

enum class ElementType : std::uint8_t {
    f32,
    f16,
    bf16,
    q8_0,
    q4_0,
    q4_1,
    q5_0,
    q5_1,
    q2_k,
    q3_k,
    q4_k,
    q5_k,
    q6_k,
    iq4_nl,
    iq4_xs,
    mxfp4
};
inline constexpr std::size_t element_type_count = static_cast<std::size_t>(ElementType::mxfp4) + 1;

/// A row is a whole number of blocks. A float type has blocks of one value.
struct ElementLayout {
    std::string_view name;
    std::uint32_t block_values;
    std::uint32_t block_bytes;
};

const ElementLayout& layout_of(ElementType type);
/// Separated by commas.
std::string element_type_names();

/// Decodes whole blocks, at any alignment. Needs: `values` has room for exactly what `blocks` holds.
void decode(ElementType type, std::span<const std::byte> blocks, std::span<float> values);

}  // namespace lanewise::formats
