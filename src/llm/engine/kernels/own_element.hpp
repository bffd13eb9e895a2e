#pragma once

#include "llm/engine/kernels/activations.hpp"

#include <algorithm>

namespace lanewise::llm {

/// A launch with a thread for each element of several vectors, which it writes as activations.
struct OwnElement {
    static constexpr std::uint32_t threads = 256;
    std::uint32_t width, vector, column;

    static Groups<threads> grid(std::uint32_t count, std::uint32_t width) {
        return Groups<threads>{std::uint64_t{count} * divide_up(width, threads)};
    }
    static OwnElement of(Group<threads> group, std::uint32_t width) {
        const std::uint32_t parts = divide_up(width, threads);
        return {width, group.id() / parts, group.id() % parts * threads + group.local_id()};
    }

    [[nodiscard]] bool exists() const { return column < width; }
    /// Its place among vectors of plain floats.
    [[nodiscard]] std::uint32_t index() const { return vector * width + column; }

    /// Every thread must call it, with a value of 0 if it has no element.
    void publish(Group<threads> group, Slice<float> output, float value, float gain = 1) const {
        const std::uint32_t first = column - group.local_id();
        llm::publish<threads>(group, activations_of(output, width, vector), first,
                              std::min(threads, round_up(width, block_values) - first),
                              {group.local_id(), value, gain});
    }
};

}  // namespace lanewise::llm
