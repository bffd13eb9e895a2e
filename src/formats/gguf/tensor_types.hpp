#pragma once
// ggml's tensor types, including those that cannot be decoded: they are named in errors, and their sizes are checked.

#include "formats/element_type.hpp"

#include <cstdint>
#include <optional>

namespace lanewise::formats {

struct GgmlType {
    std::uint32_t id;
    ElementLayout layout;
    std::optional<ElementType> element_type;
};

std::optional<GgmlType> find_ggml_type(std::uint32_t id);
std::uint32_t ggml_id(ElementType type);

}  // namespace lanewise::formats
