// Llama: RMS norm, RoPE, grouped-query attention and SwiGLU.

#include "llm/checkpoint/blueprint.hpp"
#include "llm/checkpoint/refusal.hpp"

namespace lanewise::llm {
namespace {

Result<void> read_config(const formats::Json& json, Blueprint& blueprint) {
    LW_TRY(require_activation(json, "hidden_act", {"silu", "swish"}));
    ModelConfig& config = blueprint.config;
    config.layers = LW_TRY(json.get<std::uint32_t>("num_hidden_layers"));
    config.width = LW_TRY(json.get<std::uint32_t>("hidden_size"));
    config.hidden = LW_TRY(json.get<std::uint32_t>("intermediate_size"));
    config.heads = LW_TRY(json.get<std::uint32_t>("num_attention_heads"));
    config.kv_heads = LW_TRY(json.get_or("num_key_value_heads", config.heads));
    config.head_size = LW_TRY(json.get_or("head_dim", 0U));
    config.vocabulary = LW_TRY(json.get<std::uint32_t>("vocab_size"));
    config.context = LW_TRY(json.get_or("max_position_embeddings", 2048U));
    config.norm_epsilon = static_cast<float>(LW_TRY(json.get_or("rms_norm_eps", 1e-6)));
    if (!LW_TRY(json.get_or("attention_bias", true))) blueprint.attention_biases = Presence::forbidden;
    if (!LW_TRY(json.get_or("mlp_bias", true))) blueprint.feed_forward_biases = Presence::forbidden;
    return {};
}

}  // namespace

constinit const Family llama_family{
    .name = "llama",
    .norm = Norm::rms,
    .activation = Activation::swiglu,
    .gguf_rope_pairing = RopePairing::adjacent,
    .always_biased = false,
    .hugging_face_names = {.optional_prefix = "model.",
                           .token_embedding = "embed_tokens",
                           .output_norm = "norm",
                           .output = "lm_head",
                           .layer_prefix = "layers.",
                           .attention_norm = "input_layernorm",
                           .query = "self_attn.q_proj",
                           .key = "self_attn.k_proj",
                           .value = "self_attn.v_proj",
                           .attention_output = "self_attn.o_proj",
                           .feed_forward_norm = "post_attention_layernorm",
                           .gate = "mlp.gate_proj",
                           .up = "mlp.up_proj",
                           .down = "mlp.down_proj",
                           .derived = {"rotary_emb.inv_freq"}},
    .read_config = read_config,
};

}  // namespace lanewise::llm
