#pragma once
// Awkward elements, sizes and buffers for the parallel algorithms.

#include "algo/values.hpp"
#include "support/devices.hpp"
#include "support/outcome.hpp"

#include <lanewise/lanewise.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <vector>

namespace lanewise::test {

/// Upper triangular 2 by 2 matrices, side by side. Their product does not commute, and odd diagonals keep it from
/// forgetting a factor. There is no default constructor.
template <class Entry, std::size_t Count = 1>
struct Triangles {
    explicit constexpr Triangles(std::uint64_t seed) {
        for (std::size_t i = 0; i < entries.size(); ++i) {
            entries[i] = static_cast<Entry>(random_bits(i, seed) | (i % 3 == 1 ? 0 : 1));
        }
    }
    friend constexpr Triangles operator*(const Triangles& left, const Triangles& right) {
        Triangles product = left;
        for (std::size_t i = 0; i < 3 * Count; i += 3) {
            const Entry* a = &left.entries[i];
            const Entry* b = &right.entries[i];
            product.entries[i] = a[0] * b[0];
            product.entries[i + 1] = a[0] * b[1] + a[1] * b[2];
            product.entries[i + 2] = a[2] * b[2];
        }
        return product;
    }
    bool operator==(const Triangles&) const = default;

    std::array<Entry, 3 * Count> entries{};
};

using ThreeBytes = Triangles<std::uint8_t>;
using TwelveBytes = Triangles<std::uint32_t>;
using SixtyBytes = Triangles<std::uint32_t, 5>;

template <class T>
std::vector<T> random_elements(std::size_t count, std::uint64_t seed = 1) {
    if constexpr (requires(T element) { element.entries; }) {
        std::vector<T> elements;
        elements.reserve(count);
        for (std::size_t i = 0; i < count; ++i) elements.emplace_back(random_bits(i, seed));
        return elements;
    } else {
        return random_values<T>(count, seed);
    }
}

/// 0, 1, some primes, and the sizes around the edge of each tile that is not too slow for the device.
inline std::vector<std::size_t> sizes_for(const Device& device, std::initializer_list<std::size_t> tiles) {
    std::vector<std::size_t> sizes{0, 1, 2, 31, 257};
    for (const std::size_t tile : tiles) {
        if (!is_checker(device) || tile <= 8192) sizes.insert(sizes.end(), {tile - 1, tile, tile + 1});
    }
    if (!is_checker(device)) sizes.push_back(device.info().is_software ? 140'009 : 1'000'003);
    return sizes;
}

/// A copy that starts `offset` elements into its allocation.
template <class T>
BufferSlice<T> upload_at(const Device& device, const std::vector<T>& values, std::size_t offset = 0) {
    const auto slice = must(must(device.alloc<T>(offset + values.size())).slice(offset, values.size()));
    must(device.stream().write(slice, values));
    return slice;
}

inline constexpr std::uint8_t poison = 0xA5;

/// `count` elements of poison, from `offset` elements into an allocation that has a few more after them.
template <class T>
class Poisoned : public BufferSlice<T> {
public:
    Poisoned(const Device& device, std::size_t count, std::size_t offset = 0)
        : whole_(must(device.upload(std::vector<std::uint8_t>((offset + count + 5) * sizeof(T), poison)))),
          first_(offset * sizeof(T)) {
        BufferSlice<T>::operator=(must(must(whole_.template as<T>()).slice(offset, count)));
    }

    /// The first `count` elements. Any other that was written fails the test.
    [[nodiscard]] std::vector<T> written(std::size_t count) const {
        std::vector<std::uint8_t> others = must(whole_.read());
        REQUIRE(count <= this->size());
        std::memset(others.data() + first_, poison, count * sizeof(T));
        CHECK(others == std::vector<std::uint8_t>(others.size(), poison));
        return must(must(this->slice(0, count)).read());
    }
    [[nodiscard]] std::vector<T> written() const { return written(this->size()); }

private:
    Buffer<std::uint8_t> whole_;
    std::size_t first_;
};

template <class T>
T element_at(const BufferSlice<T>& buffer, std::size_t index) {
    return must(must(buffer.slice(index, 1)).read()).front();
}

/// The index of the first element whose bytes differ, or -1: short to print, and right for NaNs and zeros.
template <class T>
std::ptrdiff_t first_difference(const std::vector<T>& found, const std::vector<T>& expected) {
    for (std::size_t i = 0; i < std::max(found.size(), expected.size()); ++i) {
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bytes are what is promised.
        if (i == found.size() || i == expected.size() || std::memcmp(&found[i], &expected[i], sizeof(T)) != 0) {
            return static_cast<std::ptrdiff_t>(i);
        }
    }
    return -1;
}

inline constexpr std::ptrdiff_t none = -1;

}  // namespace lanewise::test
