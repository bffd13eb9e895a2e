#pragma once

#include <cstdint>

namespace lanewise::algo::detail {

struct RandomTuning {
    std::uint32_t threads;
    /// More than one shares the key schedule and the checks of a tile's edges among them.
    std::uint32_t blocks_per_thread;

    [[nodiscard]] constexpr std::uint32_t blocks_per_group() const { return threads * blocks_per_thread; }
};

inline constexpr RandomTuning random_tuning{.threads = 256, .blocks_per_thread = 4};

}  // namespace lanewise::algo::detail
