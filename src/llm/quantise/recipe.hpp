#pragma once
// Which type each tensor of a quantised file gets.

#include "formats/element_type.hpp"
#include "llm/quantise/draft.hpp"

#include <array>

namespace lanewise::llm {

struct Recipe {
    std::string_view name;
    std::uint32_t file_type;  ///< GGUF's "general.file_type".
    formats::ElementType usual, output;
    /// Of the value and down matrices in about half of the layers, where an error costs the most.
    formats::ElementType sensitive;
};

inline constexpr auto recipes = [] {
    using enum formats::ElementType;
    return std::to_array<Recipe>({
        {"F32", 0, f32, f32, f32},
        {"F16", 1, f16, f16, f16},
        {"Q8_0", 7, q8_0, q8_0, q8_0},
        {"Q4_0", 2, q4_0, q6_k, q4_0},
        {"Q4_K_M", 15, q4_k, q6_k, q6_k},
    });
}();

/// Rows that do not fill a type's blocks get a finer type whose blocks they do fill.
formats::ElementType type_for(const Recipe& recipe, const DraftTensor& tensor, std::uint32_t layers, bool is_tied);

}  // namespace lanewise::llm
