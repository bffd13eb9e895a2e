#pragma once
// Models with random weights. Speed depends on shapes and types alone, so they time any engine with no
// download. The same seed gives the same weights, in a file or in memory.

#include "llm/checkpoint/checkpoint.hpp"

namespace lanewise::llm {

struct RandomModel {
    std::string name;
    std::uint32_t layers = 0;
    std::uint32_t width = 0;
    std::uint32_t hidden = 0;
    std::uint32_t heads = 0;
    std::uint32_t kv_heads = 0;
    std::uint32_t vocabulary = 0;
    std::uint32_t context = 0;
    formats::ElementType body = formats::ElementType::f32;    ///< The embedding and the layers' matrices.
    formats::ElementType output = formats::ElementType::f32;  ///< The output matrix. Norms are f32, near 1.
    std::string family = "llama";  ///< Or "qwen2", or "gemma3", whose output matrix is also its embedding.
    std::uint32_t head_size = 0;   ///< 0 divides the width among the heads.
    std::uint32_t window = 0;
};

/// The shapes and types of some real models.
std::span<const RandomModel> benchmark_models();

/// Writes atomically, a piece at a time. The file has no tokenizer.
Result<void> write_random_gguf(const RandomModel& model, const std::filesystem::path& path, std::uint64_t seed);

Result<Checkpoint> random_checkpoint(const RandomModel& model, std::uint64_t seed);

/// Fills whole blocks, at any alignment, with values whose standard deviation is about 0.02. Scales differ from block
/// to block in size and sign, so a kernel that reads the wrong one is caught.
void fill_random_blocks(formats::ElementType type, std::span<std::byte> blocks, std::uint64_t seed);

}  // namespace lanewise::llm
