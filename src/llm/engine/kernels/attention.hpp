#pragma once
// Attention of each token's queries over its own text in the cache, that token included.

#include <lanewise/lanewise.hpp>

#include "llm/engine/geometry.hpp"
#include "llm/engine/kernels/launcher.hpp"

#include <cstdint>
#include <numbers>

namespace lanewise::llm {

/// How many groups share a head's positions when the context is long.
inline constexpr std::uint32_t attention_splits = 8;
/// On tensor cores there may be more, as a group there takes all the heads that share their keys.
inline constexpr std::uint32_t most_attention_splits = 16;
/// From this position on, sharing a head among groups gains more than the launch that merges them costs.
inline constexpr std::uint32_t long_context = 256;

/// The floats of one group's share of a head: its weighted sum of values, its top score and its sum of weights.
constexpr std::uint32_t share_floats(const HeadLayout& layout) { return layout.stride() + 2; }

struct Scoring {
    float scale = 1;
    float cap = 0;             ///< 0 is none.
    std::uint32_t window = 0;  ///< 0 is none.

    /// As kernels take it, whose scores are in units of log 2.
    [[nodiscard]] Scoring in_powers_of_two() const {
        return {scale * std::numbers::log2e_v<float>, cap * std::numbers::log2e_v<float>, window};
    }

    /// The first position that a token sees.
    [[nodiscard]] std::uint32_t oldest(std::uint32_t position) const {
        return window != 0 && position >= window ? position + 1 - window : 0;
    }
};

struct Attention {
    HeadLayout layout;
    Scoring scoring;
    std::uint32_t count = 1;  ///< Of tokens.
    BufferSlice<float> queries, cache;
    BufferSlice<std::uint32_t> pages;
    BufferSlice<Progress> progress;
    BufferSlice<float> shares;  ///< Scratch: `share_floats` for each head of each token, or of each split if long.
    BufferSlice<float> output;  ///< Activations.
    bool is_long = false;       ///< A matter of speed alone: either form is right at any position.
    bool is_alone = false;      ///< The pass has one token, so earlier passes wrote all the positions before it.
};

Result<void> attend(Launcher& launcher, const Attention& attention);

/// Joins the `splits` shares of each head into the output.
Result<void> merge_splits(Launcher& launcher, const Attention& attention, std::uint32_t splits);

}  // namespace lanewise::llm
