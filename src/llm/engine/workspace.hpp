#pragma once
// Everything that a pass reads and writes besides the weights.

#include <lanewise/lanewise.hpp>

#include "llm/checkpoint/checkpoint.hpp"
#include "llm/engine/geometry.hpp"
#include "llm/engine/kernels/sampling.hpp"

#include <cstdint>
#include <vector>

namespace lanewise::llm {

struct Workspace {
    HeadLayout heads;
    std::vector<BufferSlice<float>> caches;  ///< One a layer.
    Buffer<float> rope;  ///< A cosine and a sine for each pair at each position; empty with no RoPE.
    Buffer<float> residual, queries, attention_shares, logits;
    Buffer<float> normed, attended, hidden;  ///< Activations.
    Buffer<Candidate> candidates;
    Buffer<std::uint32_t> tokens;  ///< One more than the context: the last pass still samples one.
    Buffer<Progress> progress;

    static Result<Workspace> create(const Device& device, const ModelConfig& config, const HeadLayout& heads);
};

}  // namespace lanewise::llm
