// GPT-2: layer norm, learned positions and GELU, with a bias on everything.

#include "llm/checkpoint/blueprint.hpp"
#include "llm/checkpoint/refusal.hpp"

namespace lanewise::llm {
namespace {

constexpr auto neutral_gpt2_settings = std::to_array<NeutralSetting>({
    {"scale_attn_weights", 1, "unscaled attention"},
    {"scale_attn_by_inverse_layer_idx", 0, "attention scaled by layer"},
    {"add_cross_attention", 0, "cross-attention"},
});

Result<void> read_gpt2(const formats::Json& json, Blueprint& blueprint) {
    LW_TRY(require_activation(json, "activation_function", {"gelu_new", "gelu_pytorch_tanh", "gelu_fast"}));
    LW_TRY(require_neutral(json, neutral_gpt2_settings));
    blueprint.tied = true;
    ModelConfig& config = blueprint.config;
    config.layers = LW_TRY(json.get<std::uint32_t>("n_layer"));
    config.width = LW_TRY(json.get<std::uint32_t>("n_embd"));
    config.hidden = LW_TRY(json.get_or("n_inner", 4 * config.width));
    config.heads = config.kv_heads = LW_TRY(json.get<std::uint32_t>("n_head"));
    config.vocabulary = LW_TRY(json.get_or("vocab_size", 50257U));
    config.context = LW_TRY(json.get_or("n_positions", 1024U));
    config.norm_epsilon = static_cast<float>(LW_TRY(json.get_or("layer_norm_epsilon", 1e-5)));
    return settle_shape(config, json.file());
}

}  // namespace

constinit const Family gpt2_family{
    .name = "gpt2",
    .model_types = {"gpt2"},
    .norm = Norm::layer,
    .activation = Activation::gelu_tanh,
    .gguf_rope_pairing = std::nullopt,
    .always_biased = true,
    .is_fused_in_gguf = true,
    .hugging_face_names = {.optional_prefixes = {"transformer."},
                           .token_embedding = "wte",
                           .position_embedding = "wpe",
                           .output_norm = "ln_f",
                           .output = "lm_head",
                           .layer_prefix = "h.",
                           .attention_norm = "ln_1",
                           .fused_attention = "attn.c_attn",
                           .attention_output = "attn.c_proj",
                           .feed_forward_norm = "ln_2",
                           .feed_forward = {.up = "mlp.c_fc", .down = "mlp.c_proj"},
                           .transposed = true,
                           .derived = {".attn.bias", ".attn.masked_bias"}},
    .read_config = read_gpt2,
};

}  // namespace lanewise::llm
