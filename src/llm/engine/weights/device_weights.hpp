#pragma once
// A model's weights on a device, joined and ordered as the launches of a pass read them.

#include <lanewise/lanewise.hpp>

#include "llm/checkpoint/checkpoint.hpp"
#include "llm/engine/weights/packer.hpp"

#include <cstdint>
#include <vector>

namespace lanewise::llm {

struct NormWeights {
    BufferSlice<float> gain;
    BufferSlice<float> bias;  ///< May be empty.
};

struct DeviceLayer {
    NormWeights attention_norm, feed_forward_norm;
    /// The query, key and value heads in that order: one matrix, unless their weight types differ.
    /// The two elements that RoPE turns together are neighbouring rows.
    std::vector<Linear> heads;
    BufferSlice<float> head_gains;  ///< Of the norms of a query head and of a key head, or empty.
    Linear attention_output;
    BufferSlice<float> post_attention_gain, post_feed_forward_gain;  ///< May be empty.
    std::optional<Linear> router;
    Linear hidden;  ///< With a gate, its rows alternate with those of the up projection.
    Linear down;
};

struct DeviceWeights {
    DeviceMatrix token_embedding;
    BufferSlice<float> position_embedding;  ///< May be empty.
    std::vector<DeviceLayer> layers;
    NormWeights output_norm;
    DeviceMatrix output;
};

/// A larger embedding stays on the host, unless it is also the output matrix.
Result<DeviceWeights> pack_weights(Packer& packer, const Checkpoint& checkpoint, std::uint32_t context,
                                   std::size_t max_embedding_bytes);

}  // namespace lanewise::llm
