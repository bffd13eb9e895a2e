#pragma once
// A model family is one description of its layers. To add one, write a file in families/ and list it below.

#include "formats/json.hpp"
#include "llm/checkpoint/checkpoint.hpp"

#include <array>
#include <string_view>

namespace lanewise::llm {

struct Blueprint;

/// The names of a feed-forward block's matrices.
struct FeedForwardNames {
    std::string_view gate, up, down;
    std::string_view fused;  ///< The gate's rows and then the up projection's. Files that lack `gate` have it.
};

/// Where a file keeps each weight. Names lack their ".weight" or ".bias"; an empty one does not occur.
struct TensorNames {
    std::array<std::string_view, 2> optional_prefixes;  ///< Any name may have them, in any order, or lack them.
    std::string_view token_embedding, position_embedding, output_norm, output;
    std::string_view layer_prefix;  ///< Followed by the layer's number, a dot, and one of the names below.
    std::string_view attention_norm, query, key, value;
    std::string_view fused_attention;  ///< Query, key and value, one after another.
    std::string_view query_norm, key_norm, attention_output, post_attention_norm;
    std::string_view feed_forward_norm, post_feed_forward_norm;
    FeedForwardNames feed_forward;
    std::string_view router;
    std::string_view expert_prefix;  ///< Followed by the expert's number, a dot, and a name of `expert`.
    FeedForwardNames expert;
    FeedForwardNames stacked_experts;  ///< Whole names of tensors that hold every expert's matrix.
    /// A layer's matrices have one row an input.
    bool transposed = false;
    /// The endings of tensors that are not weights: masks and tables that follow from the config.
    std::array<std::string_view, 3> derived;
    /// The beginnings of tensors that text does not pass through.
    std::array<std::string_view, 2> other_modalities;

    [[nodiscard]] std::string_view without_prefixes(std::string_view name) const;
    [[nodiscard]] bool is_derived(std::string_view name) const;
};

/// GGUF uses the same names for every family.
extern const TensorNames gguf_names;
inline constexpr std::string_view gguf_pair_factors = "rope_freqs.weight";
inline constexpr std::string_view gguf_short_factors = "rope_factors_short.weight";
inline constexpr std::string_view gguf_long_factors = "rope_factors_long.weight";

/// Most families in Hugging Face's files follow Llama's names.
inline constexpr TensorNames llama_names{
    .optional_prefixes = {"model."},
    .token_embedding = "embed_tokens",
    .output_norm = "norm",
    .output = "lm_head",
    .layer_prefix = "layers.",
    .attention_norm = "input_layernorm",
    .query = "self_attn.q_proj",
    .key = "self_attn.k_proj",
    .value = "self_attn.v_proj",
    .fused_attention = "self_attn.qkv_proj",
    .query_norm = "self_attn.q_norm",
    .key_norm = "self_attn.k_norm",
    .attention_output = "self_attn.o_proj",
    .feed_forward_norm = "post_attention_layernorm",
    .feed_forward = {"mlp.gate_proj", "mlp.up_proj", "mlp.down_proj", "mlp.gate_up_proj"},
    .router = "mlp.gate",
    .expert_prefix = "mlp.experts.",
    .expert = {"gate_proj", "up_proj", "down_proj"},
    .stacked_experts = {.down = "mlp.experts.down_proj", .fused = "mlp.experts.gate_up_proj"},
    .derived = {"rotary_emb.inv_freq"},
};

struct Family {
    std::string_view name;                        ///< GGUF's "general.architecture".
    std::array<std::string_view, 2> model_types;  ///< In config.json.
    Norm norm = Norm::rms;
    Activation activation = Activation::swiglu;
    /// Absent for learned positions. In Hugging Face's weights RoPE always pairs halves.
    std::optional<RopePairing> gguf_rope_pairing = RopePairing::halves;
    bool always_biased = false;  ///< Every norm and projection has a bias.
    bool has_head_norms = false;
    bool has_post_norms = false;
    bool has_experts = false;
    bool has_caps = false;
    bool turns_part_of_head = false;
    bool is_fused_in_gguf = false;  ///< Query, key and value are one matrix there, and so are gate and up.
    TensorNames hugging_face_names = llama_names;
    /// Fills in the sizes and the family's own settings from config.json.
    Result<void> (*read_config)(const formats::Json& config, Blueprint& blueprint);
    /// Fills in what a GGUF file's settings leave unsaid. It comes after the sizes, and before the rest. May be null.
    void (*assume_for_gguf)(Blueprint& blueprint) = nullptr;
};

extern const Family gemma2_family, gemma3_family, gpt2_family, llama_family, phi3_family, qwen2_family, qwen3_family,
    qwen3_moe_family;
inline constexpr std::array families{&gemma2_family, &gemma3_family, &gpt2_family,  &llama_family,
                                     &phi3_family,   &qwen2_family,  &qwen3_family, &qwen3_moe_family};

Result<const Family*> family_of_architecture(std::string_view name, std::string_view file);
Result<const Family*> family_of_model_type(std::string_view type, std::string_view file);

}  // namespace lanewise::llm
