#pragma once
// The tiles of the radix sort.

#include <cstdint>

namespace lanewise::algo::detail::parallel {

struct SortShape {
    std::uint32_t threads;  ///< At least one for each digit.
    std::uint32_t items;    ///< Keys for each thread.
    std::uint32_t resident_groups = 1;
    std::uint32_t look_back = 0;  ///< Tiles whose counts a thread reads at once. 0 if a scan has made the places.

    [[nodiscard]] constexpr std::uint32_t size() const { return threads * items; }
};

template <class Bits>
inline constexpr SortShape one_sweep_shape =
    sizeof(Bits) <= 4 ? SortShape{.threads = 512, .items = 16, .resident_groups = 2, .look_back = 4}
                      : SortShape{.threads = 512, .items = 10, .resident_groups = 2, .look_back = 4};

/// The keys, and a word for each digit, fit in 16 KiB.
template <class Bits>
inline constexpr SortShape webgpu_sort_shape{.threads = 256, .items = sizeof(Bits) <= 4 ? 14 : 7};

inline constexpr std::uint32_t cpu_sort_tile = 64 * 1024;

}  // namespace lanewise::algo::detail::parallel
