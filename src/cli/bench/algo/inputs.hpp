#pragma once
// Random inputs that are made on the device, and that the host can compute again to check a sample of a result.

#include <lanewise/buffer.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace lanewise::cli::algo_bench {

/// `mix` in bench/algo_peers.py is the same function.
constexpr std::uint32_t random_bits(std::uint32_t index, std::uint32_t seed) {
    std::uint32_t bits = (index + seed * 0x3C6E'F372U) * 0x9E37'79B1U;
    bits = (bits ^ bits >> 15) * 0x85EB'CA77U;
    bits = (bits ^ bits >> 13) * 0xC2B2'AE3DU;
    return bits ^ bits >> 16;
}

/// Any value of an integer type of up to 32 bits; for other types, one from -1 up to 1.
template <class T>
constexpr T random_value(std::uint32_t index, std::uint32_t seed) {
    const std::uint32_t bits = random_bits(index, seed);
    if constexpr (std::is_integral_v<T>) {
        return static_cast<T>(bits);
    } else {
        return static_cast<T>(static_cast<float>(bits >> 8) * 0x1p-23F - 1);
    }
}

/// Element `i` is `random_value<T>(i, seed)`.
template <class T>
Result<BufferSlice<T>> random_buffer(const Stream& stream, std::size_t count, std::uint32_t seed) {
    BufferSlice<T> values = LW_TRY(stream.alloc_for_overwrite<T>(count));
    LW_TRY(stream.launch(count, [seed](Index i, Disjoint<T> out) { out[i] = random_value<T>(i, seed); }, values));
    return values;
}

template <class T>
Result<T> read_element(const BufferSlice<T>& buffer, std::size_t index) {
    const std::vector<T> one = LW_TRY(LW_TRY(buffer.slice(index, 1)).read());
    return one.front();
}

/// Some indices below `count`, which is not 0: the first, the last, and a scattering.
inline std::vector<std::uint32_t> sample_indices(std::uint32_t count) {
    constexpr std::uint32_t scattered = 30;
    std::vector<std::uint32_t> indices{0, count - 1};
    for (std::uint32_t sample = 0; sample < scattered; ++sample) indices.push_back(random_bits(sample, count) % count);
    return indices;
}

}  // namespace lanewise::cli::algo_bench
