#pragma once
// Attention of one position's queries over the cache, that position included.

#include <lanewise/lanewise.hpp>

#include "llm/engine/geometry.hpp"
#include "llm/engine/kernels/launcher.hpp"

#include <cstdint>

namespace lanewise::llm {

/// How many groups share a head's positions when the context is long.
inline constexpr std::uint32_t attention_splits = 8;
/// From this position on, sharing a head among groups gains more than the launch that merges them costs.
inline constexpr std::uint32_t long_context = 256;

/// The floats of one group's share of a head: its weighted sum of values, its top score and its sum of weights.
constexpr std::uint32_t share_floats(const HeadLayout& layout) { return layout.stride() + 2; }

struct Attention {
    HeadLayout layout;
    BufferSlice<float> queries, cache;
    BufferSlice<Progress> progress;
    BufferSlice<float> shares;  ///< Scratch: `heads * attention_splits * share_floats`.
    BufferSlice<float> output;  ///< Activations.
    bool is_long = false;       ///< A matter of speed alone: either form is right at any position.
};

Result<void> attend(Launcher& launcher, const Attention& attention);

}  // namespace lanewise::llm
