#pragma once

#include <bit>
#include <cstddef>

namespace lanewise {

/// `N` values aligned to their whole size, so that a device moves them in one access.
/// View a buffer of floats as vectors with `slice.as<Vec<float, 4>>()`.
template <class T, std::size_t N>
    requires(std::has_single_bit(sizeof(T) * N) && sizeof(T) * N <= 64)
struct alignas(sizeof(T) * N) Vec {
    T values[N];

    constexpr T& operator[](std::size_t index) { return values[index]; }
    constexpr const T& operator[](std::size_t index) const { return values[index]; }
    static constexpr std::size_t size() { return N; }
    constexpr T* begin() { return values; }
    constexpr T* end() { return values + N; }
    [[nodiscard]] constexpr const T* begin() const { return values; }
    [[nodiscard]] constexpr const T* end() const { return values + N; }
    constexpr bool operator==(const Vec&) const = default;
};

}  // namespace lanewise
