#pragma once
// Inputs that both a device and the host can compute, and whose sums and products are exact in any order.

#include <lanewise/lanewise.hpp>

#include <cstdint>
#include <vector>

namespace lanewise::cli {

using Quad = Vec<float, 4>;

inline constexpr std::uint32_t left_seed = 0x1234'5678;
inline constexpr std::uint32_t right_seed = 0x9ABC'DEF0;

/// A whole number from -4 to 3.
inline float element(std::uint32_t index, std::uint32_t seed) {
    std::uint32_t bits = (index ^ seed) * 0x9E37'79B1U;
    bits = (bits ^ bits >> 15) * 0x85EB'CA77U;
    return static_cast<float>(static_cast<std::int32_t>(bits) >> 29);
}

/// `Value` is a float, or a Quad of four elements in a row.
template <class Value>
Value value_at(std::uint32_t index, std::uint32_t seed) {
    if constexpr (std::is_same_v<Value, float>) {
        return element(index, seed);
    } else {
        Quad quad;
        for (std::uint32_t lane = 0; lane < 4; ++lane) quad[lane] = element(index * 4 + lane, seed);
        return quad;
    }
}

template <class Value>
Result<Buffer<Value>> random_values(const Device& device, std::uint32_t count, std::uint32_t seed) {
    Buffer<Value> values = LW_TRY(device.alloc<Value>(count));
    LW_TRY(device.launch(count, [seed](Index i, Disjoint<Value> out) { out[i] = value_at<Value>(i, seed); }, values));
    return values;
}

inline float element_of(const std::vector<float>& values, std::size_t index) { return values[index]; }
inline float element_of(const std::vector<Quad>& quads, std::size_t index) { return quads[index / 4][index % 4]; }

/// Whether `found` is the product of the square matrices of the two seeds, on a sample that meets every row.
template <class Value>
bool is_product(const std::vector<Value>& found, std::uint32_t side) {
    for (std::uint32_t sample = 0; sample < 4 * side; ++sample) {
        const std::uint32_t row = sample % side;
        const std::uint32_t column = (row * 37 + sample / side * 23) % side;
        float sum = 0;
        for (std::uint32_t term = 0; term < side; ++term) {
            sum += element(row * side + term, left_seed) * element(term * side + column, right_seed);
        }
        if (element_of(found, std::size_t{row} * side + column) != sum) return false;
    }
    return true;
}

}  // namespace lanewise::cli
