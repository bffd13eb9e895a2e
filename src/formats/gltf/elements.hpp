#pragma once
// Numbers as a file stores them, and their conversion to the types of a scene's arrays.

#include <cstddef>
#include <cstdint>
#include <span>

namespace lanewise::formats::gltf {

/// With glTF's codes.
enum class Component : std::uint16_t { i8 = 5120, u8, i16, u16, u32 = 5125, f32 };

/// 0 for a code that is no Component.
std::size_t size_of(Component component);

struct Elements {
    const std::byte* data = nullptr;  ///< At any alignment.
    std::size_t stride = 0;
    std::size_t count = 0;
    Component component = Component::f32;
    std::size_t width = 1;    ///< Components in each element.
    bool normalized = false;  ///< The largest integer stands for 1.

    [[nodiscard]] std::size_t element_bytes() const { return size_of(component) * width; }
};

/// Writes each element at the start of `to_width` scalars. An integer Scalar needs unsigned components that fit it.
template <class Scalar>
void convert_elements(const Elements& from, Scalar* to, std::size_t to_width);

}  // namespace lanewise::formats::gltf
