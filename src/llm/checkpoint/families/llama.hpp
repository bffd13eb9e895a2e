#pragma once
// The keys of config.json that the families which descend from Llama share.

#include "llm/checkpoint/blueprint.hpp"

namespace lanewise::llm {

/// What stands where a key is left out. A size of 0 is required, or follows from the others.
struct UsualSettings {
    std::uint32_t heads = 0;
    std::uint32_t kv_heads = 0;
    std::uint32_t head_size = 0;
    std::uint32_t vocabulary = 0;
    std::uint32_t context = 2048;
    double epsilon = 1e-6;
};

/// Reads the sizes, the norms' epsilon, which biases there are, and a window for every layer.
Result<void> read_llama_settings(const formats::Json& json, Blueprint& blueprint, const UsualSettings& usual);

}  // namespace lanewise::llm
