#pragma once
// A Llama, with Hugging Face's names and first values. Its embedding is also its output layer.

#include <lanewise/nn/graph.hpp>

#include <cstdint>
#include <filesystem>

namespace lanewise::nn {

struct LlamaShape {
    std::int64_t vocabulary = 256;
    std::int64_t width = 256;
    std::int64_t hidden = 768;  ///< Of the feed-forward layers.
    std::int64_t layers = 4;
    std::int64_t heads = 4;
    std::int64_t kv_heads = heads;
    std::int64_t context = 256;
};

/// The logits `{batch, positions, vocabulary}` that follow each of the `u32` tokens `{batch, positions}`.
Tensor llama(const Tensor& tokens, const LlamaShape& shape);

/// Writes `config.json` and `model.safetensors` to a folder, which it makes. With a `tokenizer.json` beside them,
/// `lanewise generate` and transformers run it. Only rank 0 writes.
[[nodiscard]] Result<void> save_llama(const Graph& graph, const LlamaShape& shape, const std::filesystem::path& folder);

}  // namespace lanewise::nn
