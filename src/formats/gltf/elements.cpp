#include "formats/gltf/elements.hpp"

#include "formats/byte_reader.hpp"

#include <algorithm>
#include <limits>

namespace lanewise::formats::gltf {
namespace {

template <class Stored, class Scalar>
void convert_from(const Elements& from, Scalar* to, std::size_t to_width) {
    const auto convert_with = [&](auto convert) {
        // Packed elements are one long run, which is vectorised.
        const bool packed = from.width == to_width && from.stride == from.width * sizeof(Stored);
        const std::size_t runs = packed ? 1 : from.count;
        const std::size_t length = packed ? from.count * from.width : from.width;
        for (std::size_t run = 0; run < runs; ++run) {
            const std::byte* source = from.data + run * from.stride;
            Scalar* target = to + run * to_width;
            for (std::size_t i = 0; i < length; ++i) target[i] = convert(load<Stored>(source + i * sizeof(Stored)));
        }
    };
    if constexpr (std::is_integral_v<Stored> && std::is_floating_point_v<Scalar>) {
        if (from.normalized) {
            constexpr auto one = static_cast<float>(std::numeric_limits<Stored>::max());
            return convert_with([](Stored value) { return std::max(static_cast<float>(value) / one, -1.F); });
        }
    }
    convert_with([](Stored value) { return static_cast<Scalar>(value); });
}

}  // namespace

std::size_t size_of(Component component) {
    using enum Component;
    if (component == i8 || component == u8) return 1;
    if (component == i16 || component == u16) return 2;
    return component == u32 || component == f32 ? 4 : 0;
}

template <class Scalar>
void convert_elements(const Elements& from, Scalar* to, std::size_t to_width) {
    if (from.component == Component::u8) convert_from<std::uint8_t>(from, to, to_width);
    if (from.component == Component::u16) convert_from<std::uint16_t>(from, to, to_width);
    if (from.component == Component::u32) convert_from<std::uint32_t>(from, to, to_width);
    if constexpr (std::is_floating_point_v<Scalar>) {
        if (from.component == Component::i8) convert_from<std::int8_t>(from, to, to_width);
        if (from.component == Component::i16) convert_from<std::int16_t>(from, to, to_width);
        if (from.component == Component::f32) convert_from<float>(from, to, to_width);
    }
}

template void convert_elements(const Elements&, float*, std::size_t);
template void convert_elements(const Elements&, std::uint16_t*, std::size_t);
template void convert_elements(const Elements&, std::uint32_t*, std::size_t);

}  // namespace lanewise::formats::gltf
