// Reads a model's settings from GGUF metadata, whose keys are the same for every family.

#include "formats/json_text.hpp"
#include "llm/checkpoint/blueprint.hpp"
#include "llm/checkpoint/refusal.hpp"
#include "llm/checkpoint/rope.hpp"
#include "llm/checkpoint/tensor_stock.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise::llm {

constexpr std::string_view pair_factors_name = "rope_freqs.weight";

constinit const TensorNames gguf_names{
    .token_embedding = "token_embd",
    .position_embedding = "position_embd",
    .output_norm = "output_norm",
    .output = "output",
    .layer_prefix = "blk.",
    .attention_norm = "attn_norm",
    .query = "attn_q",
    .key = "attn_k",
    .value = "attn_v",
    .fused_attention = "attn_qkv",
    .attention_output = "attn_output",
    .feed_forward_norm = "ffn_norm",
    .gate = "ffn_gate",
    .up = "ffn_up",
    .down = "ffn_down",
    .derived = {pair_factors_name},
};

namespace {

constexpr auto neutral_settings = std::to_array<NeutralSetting>({
    {"expert_count", 0, "a mixture of experts"},
    {"attention.causal", 1, "bidirectional attention"},
    {"attention.max_alibi_bias", 0, "ALiBi"},
    {"attention.clamp_kqv", 0, "clamping"},
    {"attention.scale", 0, "a custom scale for attention"},
    {"attn_logit_softcapping", 0, "soft-capping"},
    {"final_logit_softcapping", 0, "soft-capping"},
    {"embedding_scale", 1, "a scale on the embedding"},
    {"residual_scale", 1, "a scale on the residuals"},
    {"logit_scale", 1, "a scale on the logits"},
    {"use_parallel_residual", 0, "a parallel residual"},
    {"rope.scaling.attn_factor", 1, "RoPE scaling that changes magnitudes"},
});

/// The keys under one architecture's name.
struct Settings {
    const formats::GgufMetadata& metadata;
    std::string_view architecture;
    std::string_view file;

    [[nodiscard]] std::string key(std::string_view name) const { return text("{}.{}", architecture, name); }
    [[nodiscard]] bool has(std::string_view name) const { return metadata.has(key(name)); }
    [[nodiscard]] Result<std::uint32_t> size(std::string_view name) const {
        return metadata.unsigned_integer(key(name));
    }
    [[nodiscard]] Result<std::uint32_t> size_or(std::string_view name, std::uint32_t fallback) const {
        return has(name) ? size(name) : fallback;
    }
    [[nodiscard]] Result<double> number_or(std::string_view name, double fallback) const {
        return has(name) ? metadata.number(key(name)) : fallback;
    }
    [[nodiscard]] Result<void> require(const NeutralSetting& setting) const {
        const auto flag = metadata.boolean(key(setting.key));
        const double value = flag ? static_cast<double>(*flag) : LW_TRY(number_or(setting.key, setting.neutral));
        if (value == setting.neutral) return {};
        return refuse(text("{}: '{}' is {}", file, key(setting.key), value), setting.feature);
    }
};

/// Most files state their vocabulary's size only through the embedding matrix.
Result<std::uint32_t> read_vocabulary(const Settings& settings, const ModelFiles& files) {
    if (settings.has("vocab_size")) return settings.size("vocab_size");
    const std::string name = text("{}.weight", gguf_names.token_embedding);
    const auto embedding = std::ranges::find(files.tensors, name, &formats::StoredTensor::name);
    if (embedding == files.tensors.end() || embedding->shape.size() < 2) {
        return failure(ErrorKind::bad_data, "{}: the matrix '{}' is missing", files.name, name);
    }
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(embedding->shape.end()[-2], UINT32_MAX));
}

Result<void> read_shape(const Settings& settings, const ModelFiles& files, ModelConfig& config) {
    config.layers = LW_TRY(settings.size("block_count"));
    config.width = LW_TRY(settings.size("embedding_length"));
    config.hidden = LW_TRY(settings.size("feed_forward_length"));
    config.heads = LW_TRY(settings.size("attention.head_count"));
    config.kv_heads = LW_TRY(settings.size_or("attention.head_count_kv", config.heads));
    config.head_size = LW_TRY(settings.size_or("attention.key_length", 0));
    config.vocabulary = LW_TRY(read_vocabulary(settings, files));
    config.context = LW_TRY(settings.size("context_length"));
    const auto* epsilon =
        config.norm == Norm::rms ? "attention.layer_norm_rms_epsilon" : "attention.layer_norm_epsilon";
    config.norm_epsilon = static_cast<float>(LW_TRY(settings.metadata.number(settings.key(epsilon))));
    LW_TRY(settle_shape(config, files.name));

    LW_TRY(settings.require(
        {"attention.value_length", static_cast<double>(config.head_size), "a value size unlike the key size"}));
    // A window as long as the context hides nothing.
    if (LW_TRY(settings.size_or("attention.sliding_window", 0)) < config.context) {
        LW_TRY(settings.require({"attention.sliding_window", 0, "sliding-window attention"}));
    }
    return {};
}

Result<void> read_rope(const Settings& settings, const ModelFiles& files, ModelConfig& config) {
    LW_TRY(settings.require({"rope.dimension_count", static_cast<double>(config.head_size), "RoPE on part of a head"}));
    RopeSettings rope;
    rope.theta = LW_TRY(settings.number_or("rope.freq_base", rope.theta));

    // Older files give a factor and no type, and write a factor of 0 for none.
    const std::string type_key = settings.key("rope.scaling.type");
    const std::string_view type =
        settings.metadata.has(type_key) ? LW_TRY(settings.metadata.string(type_key)) : "linear";
    if (type == "linear") {
        const double older = LW_TRY(settings.number_or("rope.scale_linear", 0));
        const double factor = LW_TRY(settings.number_or("rope.scaling.factor", older));
        if (factor != 0) rope.linear_factor = factor;
    } else if (type != "none") {
        return refuse(text("{}: '{}' is \"{}\"", files.name, type_key, formats::printable(type)),
                      "RoPE scaling other than linear and llama3");
    }

    TensorStock stock = LW_TRY(TensorStock::create(files.tensors, gguf_names, files.name));
    if (stock.has(pair_factors_name)) {
        const Tensor factors = LW_TRY(stock.take(pair_factors_name, 1, config.head_size / 2));
        rope.pair_factors.resize(factors.columns);
        formats::decode(factors.type, factors.bytes, rope.pair_factors);
    }
    config.rope_frequencies = LW_TRY(rope_frequencies(config.head_size, rope, files.name));
    return {};
}

}  // namespace

Result<Blueprint> read_blueprint(const formats::GgufMetadata& metadata, const ModelFiles& files) {
    const Family& family = *LW_TRY(find_family(LW_TRY(metadata.string("general.architecture")), files.name));
    if (files.tensors.empty()) return failure(ErrorKind::bad_data, "{}: holds metadata but no weights", files.name);
    const Settings settings{metadata, family.name, files.name};
    for (const NeutralSetting& setting : neutral_settings) LW_TRY(settings.require(setting));

    Blueprint blueprint = start_blueprint(family, gguf_names);
    LW_TRY(read_shape(settings, files, blueprint.config));
    if (!blueprint.learned_positions) LW_TRY(read_rope(settings, files, blueprint.config));
    for (const std::string_view ending : {"eos", "eot", "eom"}) {
        const std::string key = text("tokenizer.ggml.{}_token_id", ending);
        if (metadata.has(key)) add_stop_token(blueprint.config, LW_TRY(metadata.number(key)));
    }
    return blueprint;
}

}  // namespace lanewise::llm
