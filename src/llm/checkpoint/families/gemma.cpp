// Gemma: a norm after each block as well as before it, GeGLU, a scaled embedding, and windows in most layers.
// Gemma 2 caps its scores and logits. Gemma 3 has norms on query and key heads, and another RoPE within windows.

#include "llm/checkpoint/families/llama.hpp"
#include "llm/checkpoint/refusal.hpp"

#include <cmath>

namespace lanewise::llm {
namespace {

using formats::Json;

constexpr TensorNames gemma_names = [] {
    TensorNames names = llama_names;
    names.optional_prefixes = {"model.", "language_model."};
    names.post_attention_norm = "post_attention_layernorm";
    names.feed_forward_norm = "pre_feedforward_layernorm";
    names.post_feed_forward_norm = "post_feedforward_layernorm";
    names.other_modalities = {"vision_tower.", "multi_modal_projector."};
    return names;
}();

float inverse_root(double size) { return static_cast<float>(1 / std::sqrt(size)); }

/// `period` layers hold one without a window.
void assume_gemma(ModelConfig& config, std::uint32_t period) {
    config.embedding_scale = std::sqrt(static_cast<float>(config.width));
    window_all_but_every(config, period);
}

void assume_gemma2(ModelConfig& config) {
    assume_gemma(config, 2);
    config.window = 4096;
    config.attention_cap = 50;
    config.logit_cap = 30;
}

/// GGUF has no key for the scores' scale, which differs only in the models of 27B.
void assume_scale(ModelConfig& config, std::uint32_t layers_of_27b) {
    if (config.layers == layers_of_27b)
        config.attention_scale = inverse_root(static_cast<double>(config.width) / config.heads);
}

Result<void> read_gemma(const Json& json, Blueprint& blueprint, const UsualSettings& usual) {
    LW_TRY(require_activation(json, "hidden_activation", {"gelu_pytorch_tanh", "gelu_new"}));
    LW_TRY(read_llama_settings(json, blueprint, usual));
    blueprint.tied = true;
    blueprint.config.gain_offset = 1;
    blueprint.config.attention_scale = inverse_root(LW_TRY(json.get_or("query_pre_attn_scalar", 256.0)));
    return {};
}

/// Null, unlike no key at all, turns a cap off.
Result<void> read_cap(const Json& json, std::string_view key, float& cap) {
    if (json.has(key)) cap = static_cast<float>(LW_TRY(json.get_or(key, 0.0)));
    return {};
}

Result<void> read_gemma2(const Json& json, Blueprint& blueprint) {
    LW_TRY(read_gemma(json, blueprint, {8, 4, 256, 256'000, 8192}));
    ModelConfig& config = blueprint.config;
    assume_gemma2(config);
    config.window = LW_TRY(json.get_or("sliding_window", config.window));
    LW_TRY(read_cap(json, "attn_logit_softcapping", config.attention_cap));
    return read_cap(json, "final_logit_softcapping", config.logit_cap);
}

Result<void> read_gemma3(const Json& json, Blueprint& blueprint) {
    LW_TRY(require_neutral(json,
                           std::to_array<NeutralSetting>({{"attn_logit_softcapping", 0, "capping Gemma 3's scores"}})));
    LW_TRY(read_gemma(json, blueprint, {8, 4, 256, 262'208, 131'072}));
    ModelConfig& config = blueprint.config;
    assume_gemma(config, LW_TRY(json.get_or("sliding_window_pattern", 6U)));
    config.window = LW_TRY(json.get_or("sliding_window", 4096U));
    config.rope = {.theta = 1e6};
    config.window_rope = {.theta = LW_TRY(json.get_or("rope_local_base_freq", 1e4))};
    return read_cap(json, "final_logit_softcapping", config.logit_cap);
}

void assume_gemma2_gguf(Blueprint& blueprint) {
    assume_gemma2(blueprint.config);
    assume_scale(blueprint.config, 46);
}

void assume_gemma3_gguf(Blueprint& blueprint) {
    assume_gemma(blueprint.config, 6);
    assume_scale(blueprint.config, 62);
    blueprint.config.window_rope.emplace();
}

}  // namespace

constinit const Family gemma2_family{
    .name = "gemma2",
    .model_types = {"gemma2"},
    .activation = Activation::geglu,
    .has_post_norms = true,
    .has_caps = true,
    .hugging_face_names = gemma_names,
    .read_config = read_gemma2,
    .assume_for_gguf = assume_gemma2_gguf,
};

constinit const Family gemma3_family{
    .name = "gemma3",
    .model_types = {"gemma3_text", "gemma3"},
    .activation = Activation::geglu,
    .has_head_norms = true,
    .has_post_norms = true,
    .has_caps = true,
    .hugging_face_names = gemma_names,
    .read_config = read_gemma3,
    .assume_for_gguf = assume_gemma3_gguf,
};

}  // namespace lanewise::llm
