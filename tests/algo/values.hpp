#pragma once
// Seeded inputs, and how far a result lies from its reference.

#include <lanewise/device.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

namespace lanewise::test {

/// SplitMix64's output for `index`, so that any one value can be had again, in a kernel too.
constexpr std::uint64_t random_bits(std::uint64_t index, std::uint64_t seed) {
    std::uint64_t bits = (index + 1) * 0x9E37'79B9'7F4A'7C15U + seed * 0xD1B5'4A32'D192'ED03U;
    bits = (bits ^ bits >> 30) * 0xBF58'476D'1CE4'E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D0'49BB'1331'11EBU;
    return bits ^ bits >> 31;
}

/// Any value of an integer type; for other types, one from -1 up to 1.
template <class T>
constexpr T random_value(std::uint64_t index, std::uint64_t seed) {
    const std::uint64_t bits = random_bits(index, seed);
    if constexpr (std::is_integral_v<T>) {
        return static_cast<T>(bits);
    } else {
        return static_cast<T>(static_cast<float>(static_cast<std::uint32_t>(bits >> 40)) * 0x1p-23F - 1);
    }
}

template <class T>
std::vector<T> random_values(std::size_t count, std::uint64_t seed = 1) {
    std::vector<T> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = random_value<T>(i, seed);
    return values;
}

/// The largest difference of any element, over the largest of `expected` or `floor`. Infinite for a NaN, or for
/// sizes that differ.
template <class T>
double worst_error(const std::vector<T>& found, const std::vector<double>& expected, double floor = 1e-30) {
    if (found.size() != expected.size()) return std::numeric_limits<double>::infinity();
    double worst = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
        const double difference = std::abs(static_cast<double>(found[i]) - expected[i]);
        if (std::isnan(difference)) return std::numeric_limits<double>::infinity();
        worst = std::max(worst, difference);
        floor = std::max(floor, std::abs(expected[i]));
    }
    return worst / floor;
}

/// `check` is some hundred times slower than `cpu`, so it gets the small cases alone.
inline bool is_checker(const Device& device) { return device.info().kind == DeviceKind::check; }

/// Whether a buffer of `bytes`, beyond 4 GiB, can be one argument, with room for a few more like it.
inline bool holds_huge_buffers(const Device& device, std::size_t bytes) {
    return !device.info().is_software && device.info().max_view_bytes >= bytes &&
           device.info().memory_bytes >= 5 * bytes;
}

}  // namespace lanewise::test
