#pragma once
// A model family is one description of its layers. To add one, write a file in families/ and list it below.

#include "formats/json.hpp"
#include "llm/checkpoint/checkpoint.hpp"

#include <array>
#include <string_view>

namespace lanewise::llm {

struct Blueprint;

/// Where a file keeps each weight. Names lack their ".weight" or ".bias"; an empty one does not occur.
struct TensorNames {
    std::string_view optional_prefix;  ///< Any name may have it or lack it.
    std::string_view token_embedding, position_embedding, output_norm, output;
    std::string_view layer_prefix;  ///< Followed by the layer's number, a dot, and one of the names below.
    std::string_view attention_norm, query, key, value;
    std::string_view fused_attention;  ///< Query, key and value, one after another.
    std::string_view attention_output, feed_forward_norm, gate, up, down;
    /// A layer's matrices have one row an input.
    bool transposed = false;
    /// The endings of tensors that are not weights: masks and tables that follow from the config.
    std::array<std::string_view, 2> derived;

    [[nodiscard]] bool is_derived(std::string_view name) const;
};

/// GGUF uses the same names for every family.
extern const TensorNames gguf_names;

struct Family {
    std::string_view name;  ///< GGUF's "general.architecture" and config.json's "model_type".
    Norm norm;
    Activation activation;
    /// Absent for learned positions. In Hugging Face's weights RoPE always pairs halves.
    std::optional<RopePairing> gguf_rope_pairing;
    bool always_biased;  ///< Every norm and projection has a bias.
    TensorNames hugging_face_names;
    /// Fills in the sizes and the epsilon from config.json, and refuses what only this family can ask for.
    Result<void> (*read_config)(const formats::Json& config, Blueprint& blueprint);
};

extern const Family gpt2_family, llama_family;
inline constexpr std::array families{&gpt2_family, &llama_family};

Result<const Family*> find_family(std::string_view name, std::string_view file);

}  // namespace lanewise::llm
