#pragma once
// Ways for entries to fall into segments, and offsets that are malformed.

#include "algo/values.hpp"
#include "support/outcome.hpp"

#include <lanewise/device.hpp>

#include <cstdint>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

namespace lanewise::test {

using Counts = std::vector<std::uint32_t>;

struct SegmentShape {
    std::string name;
    Counts offsets;

    SegmentShape(std::string title, const Counts& lengths) : name(std::move(title)), offsets(lengths.size() + 1) {
        std::inclusive_scan(lengths.begin(), lengths.end(), offsets.begin() + 1);
    }
    [[nodiscard]] std::uint32_t segments() const { return static_cast<std::uint32_t>(offsets.size() - 1); }
    [[nodiscard]] std::uint32_t entries() const { return offsets.back(); }
};

/// Mostly short, some empty, and a few as long as `longest`.
inline Counts skewed_lengths(std::uint32_t count, std::uint32_t longest) {
    Counts lengths(count);
    for (std::uint32_t i = 0; i < count; ++i) {
        const std::uint64_t rank = random_bits(i, count) % count;
        lengths[i] = static_cast<std::uint32_t>(longest / (rank * rank + 1) + random_bits(i, 2) % 4);
    }
    return lengths;
}

/// `tile` is the steps of the merge path that the device takes at a time.
inline std::vector<SegmentShape> segment_shapes(std::uint32_t tile) {
    Counts one_among_empty(2 * tile + 3);
    one_among_empty[tile + 1] = 7;
    std::vector<SegmentShape> shapes{
        {"no segments", {}},
        {"one empty segment", {0}},
        {"one entry", {1}},
        {"only empty segments", Counts(tile + 1, 0)},
        {"one segment among empty ones", one_among_empty},
        {"segments of one", Counts(tile + 1, 1)},
        {"segments of five", Counts(tile / 2 + 1, 5)},
        {"long segments side by side", {0, 3 * tile + 1, 2 * tile, 0, 0, tile - 1, 0}},
        {"skewed", skewed_lengths(1009, 3 * tile)},
    };
    for (const std::uint32_t length : {tile - 2, tile - 1, tile, tile + 1}) {
        shapes.push_back({"segments of " + std::to_string(length), {length, length, 1}});
    }
    return shapes;
}

/// The offsets of 2,000 segments of 5 entries, spoilt in several ways.
inline std::vector<Counts> malformed_offsets() {
    const Counts sound = SegmentShape("", Counts(2000, 5)).offsets;
    std::vector<Counts> spoilt;
    for (const auto& [place, offset] :
         {std::pair{0U, 6U}, {0U, ~0U}, {1000U, 0U}, {1000U, 9999U}, {1000U, ~0U}, {2000U, 10'001U}, {2000U, 0U}}) {
        spoilt.emplace_back(sound)[place] = offset;
    }
    spoilt.emplace_back(sound.rbegin(), sound.rend());
    for (std::uint32_t& offset : spoilt.emplace_back(random_values<std::uint32_t>(sound.size()))) offset %= 11'000;
    return spoilt;
}

}  // namespace lanewise::test
