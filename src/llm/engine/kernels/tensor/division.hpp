#pragma once
// How the groups of a product divide its work.

#include "llm/engine/geometry.hpp"

#include <algorithm>
#include <cstdint>

namespace lanewise::llm::tensor {

/// The steps of all blocks of rows are laid end to end, and cut into equal shares, so that a matrix of any shape keeps
/// every multiprocessor busy. A share may therefore hold parts of blocks, whose sums one of their holders collects.
struct Division {
    std::uint32_t blocks, block_steps, shares;

    static Division of(std::uint32_t blocks, std::uint32_t block_steps, std::uint32_t most_shares) {
        constexpr std::uint32_t most_parts = 8, least_steps = 2;
        // What it costs, in steps, that one share collects all of a block's sums.
        constexpr std::uint32_t collecting_steps = 2;
        const std::uint32_t steps = blocks * block_steps;
        const std::uint32_t any = std::clamp(std::min(steps / least_steps, blocks * most_parts), 1U, most_shares);
        const std::uint32_t even = std::max(any / blocks, 1U) * blocks;
        const bool suits = even <= most_shares && divide_up(steps, even) <= divide_up(steps, any) + collecting_steps;
        return {blocks, block_steps, suits ? even : any};
    }

    [[nodiscard]] std::uint32_t first_step(std::uint32_t share) const { return share * blocks * block_steps / shares; }
    [[nodiscard]] std::uint32_t share_of(std::uint32_t step) const {
        return ((step + 1) * shares - 1) / (blocks * block_steps);
    }

    /// Which of a block's `parts` shares collects a tile. The first reaches the block last, so it has the least to wait
    /// for; unless each share is one part of one block, when they all end together and take turns.
    [[nodiscard]] std::uint32_t collecting_part(std::uint32_t tile, std::uint32_t parts) const {
        return shares % blocks == 0 ? tile % parts : 0;
    }
};

}  // namespace lanewise::llm::tensor
