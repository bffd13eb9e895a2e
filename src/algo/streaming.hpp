#pragma once

#include <lanewise/ptx.hpp>
#include <lanewise/target.hpp>
#include <lanewise/vec.hpp>

#include <bit>
#include <cstdint>

namespace lanewise::algo::detail {

/// Reads a buffer's element that is wanted only once. It leaves the caches first, and so does not push out an operand
/// that is read again and again.
template <class T>
    requires(sizeof(T) == 2 || sizeof(T) == 4 || sizeof(T) == 16)
T load_streaming(const T& value) {
    if (!target::has(target::Feature::ptx)) return value;
    if constexpr (sizeof(T) == 2) {
        return std::bit_cast<T>(ptx<"ld.global.cs.b16 %0, [%1];", std::uint16_t>(&value));
    } else if constexpr (sizeof(T) == 4) {
        return std::bit_cast<T>(ptx<"ld.global.cs.b32 %0, [%1];", std::uint32_t>(&value));
    } else {
        return std::bit_cast<T>(ptx<"ld.global.cs.v4.b32 {%0, %1, %2, %3}, [%4];", Vec<std::uint32_t, 4>>(&value));
    }
}

}  // namespace lanewise::algo::detail
