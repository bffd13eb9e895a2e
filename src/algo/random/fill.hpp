#pragma once
// The kernel that fills a buffer, and the distributions that it takes. A distribution gives the `Values` that a
// generator draws from one of its blocks.

#include "algo/random/tuning.hpp"

#include <lanewise/algo/philox.hpp>
#include <lanewise/group.hpp>
#include <lanewise/target.hpp>
#include <lanewise/vec.hpp>

#include <cstdint>

namespace lanewise::algo::detail {

struct Bits {
    using Element = std::uint32_t;
    using Values = Philox::Block;

    Values operator()(const Philox& generator, std::uint64_t block) const { return generator.block(block); }
};

template <std::unsigned_integral T>
struct Integers {
    using Element = T;
    using Values = Vec<T, 8 / sizeof(T)>;

    T least;
    T last;  ///< The largest value, less `least`.

    Values operator()(const Philox& generator, std::uint64_t block) const {
        const Philox::Block words = generator.block(block);
        if constexpr (sizeof(T) == 4) {
            return {least + scale_fraction(words[0], words[1], last), least + scale_fraction(words[2], words[3], last)};
        } else {
            return {least + scale_fraction(join_words(words[0], words[1]), join_words(words[2], words[3]), last)};
        }
    }
};

/// The range is `steps * step` wide, with at most 2^24 steps of a power of two. That makes the product below exact,
/// so the sum is rounded once whether or not a device fuses the two.
template <class T>
struct Uniform {
    using Element = T;
    using Values = Vec<T, 4>;

    float low;
    float step;
    std::uint32_t steps;
    float highest;  ///< The last value of `T` below the range's end, which rounding must not pass.

    [[nodiscard]] T value(std::uint32_t word) const {
        const auto count = static_cast<std::int32_t>(std::uint64_t{word} * steps >> 32);
        const float x = static_cast<float>(count) * step + low;
        return x < highest ? x : highest;
    }
    Values operator()(const Philox& generator, std::uint64_t block) const {
        const Philox::Block words = generator.block(block);
        return {value(words[0]), value(words[1]), value(words[2]), value(words[3])};
    }
};

template <class T>
struct Normal {
    using Element = T;
    using Values = Vec<T, 4>;

    float mean;
    float deviation;

    [[nodiscard]] T value(float standard) const { return standard * deviation + mean; }
    Values operator()(const Philox& generator, std::uint64_t block) const {
        const Vec<float, 4> normals = generator.normals(block);
        return {value(normals[0]), value(normals[1]), value(normals[2]), value(normals[3])};
    }
};

inline constexpr std::uint64_t blocks_per_subsequence = std::uint64_t{1} << 62;

/// Which of a subsequence's values a launch writes.
struct Draws {
    std::uint64_t seed;
    std::uint64_t subsequence;
    std::uint64_t first_block;
    std::uint32_t skipped;  ///< The first block's values that come before the buffer.
    std::uint32_t count;
    bool is_aligned;  ///< Whether each block's values fill an aligned vector of the buffer.
};

template <class Distribution>
void fill_random(Group<random_tuning.threads> group, Draws draws, Distribution distribution,
                 Slice<typename Distribution::Element> out) {
    using Values = Distribution::Values;
    constexpr auto width = static_cast<std::uint32_t>(Values::size());
    constexpr std::uint32_t tile = random_tuning.blocks_per_group() * width;

    const Philox generator(draws.seed, draws.subsequence);
    const auto block_at = [&](std::uint32_t round) {
        return group.id() * random_tuning.blocks_per_group() + round * group.size() + group.local_id();
    };
    const auto values_of = [&](std::uint32_t block) {
        return distribution(generator, (draws.first_block + block) % blocks_per_subsequence);
    };

    const std::uint32_t start = group.id() * tile;
    if (draws.is_aligned && start >= draws.skipped && start - draws.skipped + tile <= draws.count) {
        LW_UNROLL
        for (std::uint32_t round = 0; round < random_tuning.blocks_per_thread; ++round) {
            const std::uint32_t block = block_at(round);
            *reinterpret_cast<Values*>(&out.unchecked()[block * width - draws.skipped]) = values_of(block);
        }
        return;
    }
    LW_UNROLL_BY(1)
    for (std::uint32_t round = 0; round < random_tuning.blocks_per_thread; ++round) {
        const std::uint32_t block = block_at(round);
        const Values values = values_of(block);
        LW_UNROLL
        for (std::uint32_t lane = 0; lane < width; ++lane) {
            // An index before the buffer wraps, and so fails the same test as one after it.
            const std::uint32_t index = block * width + lane - draws.skipped;
            if (index < draws.count) out.unchecked()[index] = values[lane];
        }
    }
}

}  // namespace lanewise::algo::detail
