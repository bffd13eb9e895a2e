// Llama and Mistral: RMS norm, RoPE, grouped-query attention and SwiGLU.

#include "llm/checkpoint/families/llama.hpp"

#include "llm/checkpoint/refusal.hpp"

namespace lanewise::llm {

Result<void> read_llama_settings(const formats::Json& json, Blueprint& blueprint, const UsualSettings& usual) {
    const auto size = [&](std::string_view key, std::uint32_t fallback) {
        return fallback != 0 ? json.get_or(key, fallback) : json.get<std::uint32_t>(key);
    };
    ModelConfig& config = blueprint.config;
    if (config.activation == Activation::swiglu) LW_TRY(require_activation(json, "hidden_act", {"silu", "swish"}));
    config.layers = LW_TRY(size("num_hidden_layers", 0));
    config.width = LW_TRY(size("hidden_size", 0));
    config.hidden = LW_TRY(size(blueprint.family->has_experts ? "moe_intermediate_size" : "intermediate_size", 0));
    config.heads = LW_TRY(size("num_attention_heads", usual.heads));
    config.kv_heads = LW_TRY(json.get_or("num_key_value_heads", usual.kv_heads != 0 ? usual.kv_heads : config.heads));
    config.head_size = LW_TRY(json.get_or("head_dim", usual.head_size));
    config.vocabulary = LW_TRY(size("vocab_size", usual.vocabulary));
    config.context = LW_TRY(size("max_position_embeddings", usual.context));
    config.norm_epsilon = static_cast<float>(LW_TRY(json.get_or("rms_norm_eps", usual.epsilon)));
    if (LW_TRY(json.get_or("use_sliding_window", true))) config.window = LW_TRY(json.get_or("sliding_window", 0U));
    if (!LW_TRY(json.get_or("attention_bias", true))) blueprint.attention_biases = Presence::forbidden;
    if (!LW_TRY(json.get_or("mlp_bias", true))) blueprint.feed_forward_biases = Presence::forbidden;
    return settle_shape(config, json.file());
}

constinit const Family llama_family{
    .name = "llama",
    .model_types = {"llama", "mistral"},
    .gguf_rope_pairing = RopePairing::adjacent,
    .read_config = [](const formats::Json& json,
                      Blueprint& blueprint) { return read_llama_settings(json, blueprint, {}); },
};

}  // namespace lanewise::llm
