#pragma once
// Everything that a pass reads and writes besides the weights.

#include <lanewise/lanewise.hpp>

#include "llm/checkpoint/checkpoint.hpp"
#include "llm/engine/geometry.hpp"
#include "llm/engine/kernels/sampling.hpp"
#include "llm/engine/kernels/tensor/attention.hpp"
#include "llm/engine/kernels/tensor/product.hpp"

#include <cstdint>
#include <vector>

namespace lanewise::llm {

/// How much an engine has room for.
struct Capacity {
    std::uint32_t context = 0;  ///< Positions in one text.
    std::uint32_t texts = 1;
    std::uint32_t pages = 0;        ///< Of the cache, which the texts share.
    std::uint32_t batch = 1;        ///< Tokens in one pass.
    std::uint32_t outputs = 1;      ///< Those of them that get logits.
    bool has_tensor_cores = false;  ///< Batches run on them.

    /// The length of a text's list of pages. Its last pass looks one position ahead.
    [[nodiscard]] std::uint32_t pages_per_text() const { return context / page_cells + 1; }
};

struct Workspace {
    HeadLayout heads;
    std::vector<BufferSlice<float>> caches;  ///< One a layer.
    /// A cosine and a sine for each pair at each position. Each is empty where the model has no such RoPE.
    Buffer<float> rope, window_rope;
    Buffer<float> residual, products, queries, logits;
    BufferSlice<float> attention_shares;
    Buffer<float> normed, attended, hidden;  ///< Activations.
    Buffer<Route> routes;
    Buffer<Candidate> candidates;
    Buffer<std::uint32_t> pages;  ///< Each text's list.
    Buffer<std::uint32_t> drawn;
    Buffer<Progress> progress;
    std::uint32_t share_count = 0;  ///< How many of each head `attention_shares` holds.

    // Empty without tensor cores.
    Buffer<std::uint32_t> halves;
    Buffer<float> half_factors;
    Buffer<tensor::TokenRun> runs;
    tensor::Exchange exchange;

    /// The most floats that one token of a batch takes in one buffer.
    static std::uint64_t widest_token(const ModelConfig& config);
    static Result<Workspace> create(const Device& device, const ModelConfig& config, const HeadLayout& heads,
                                    const Capacity& capacity);
};

}  // namespace lanewise::llm
