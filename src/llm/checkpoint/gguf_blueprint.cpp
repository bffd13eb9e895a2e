// Reads a model's settings from GGUF metadata, whose keys are the same for every family.

#include "formats/json_text.hpp"
#include "llm/checkpoint/blueprint.hpp"
#include "llm/checkpoint/refusal.hpp"
#include "llm/checkpoint/tensor_stock.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise::llm {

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
    .query_norm = "attn_q_norm",
    .key_norm = "attn_k_norm",
    .attention_output = "attn_output",
    .post_attention_norm = "post_attention_norm",
    .feed_forward_norm = "ffn_norm",
    .post_feed_forward_norm = "post_ffw_norm",
    .feed_forward = {"ffn_gate", "ffn_up", "ffn_down"},
    .router = "ffn_gate_inp",
    .stacked_experts = {"ffn_gate_exps.weight", "ffn_up_exps.weight", "ffn_down_exps.weight",
                        "ffn_gate_up_exps.weight"},
    .derived = {gguf_pair_factors, gguf_short_factors, gguf_long_factors},
};

namespace {

constexpr auto neutral_gguf_settings = std::to_array<NeutralSetting>({
    {"attention.causal", 1, "bidirectional attention"},
    {"attention.max_alibi_bias", 0, "ALiBi"},
    {"attention.clamp_kqv", 0, "clamping"},
    {"attention.scale", 0, "a custom scale for attention"},
    {"embedding_scale", 1, "a scale on the embedding"},
    {"residual_scale", 1, "a scale on the residuals"},
    {"logit_scale", 1, "a scale on the logits"},
    {"use_parallel_residual", 0, "a parallel residual"},
    {"rope.scaling.yarn_log_multiplier", 0, "this variant of YaRN"},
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
    [[nodiscard]] Result<bool> flag_or(std::string_view name, bool fallback) const {
        return has(name) ? metadata.boolean(key(name)) : fallback;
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

Result<void> read_shape(const Settings& settings, const ModelFiles& files, Blueprint& blueprint) {
    ModelConfig& config = blueprint.config;
    config.layers = LW_TRY(settings.size("block_count"));
    config.width = LW_TRY(settings.size("embedding_length"));
    config.hidden =
        LW_TRY(settings.size(blueprint.family->has_experts ? "expert_feed_forward_length" : "feed_forward_length"));
    config.heads = LW_TRY(settings.size("attention.head_count"));
    config.kv_heads = LW_TRY(settings.size_or("attention.head_count_kv", config.heads));
    config.head_size = LW_TRY(settings.size_or("attention.key_length", 0));
    config.vocabulary = LW_TRY(read_vocabulary(settings, files));
    config.context = LW_TRY(settings.size("context_length"));
    const auto* epsilon =
        config.norm == Norm::rms ? "attention.layer_norm_rms_epsilon" : "attention.layer_norm_epsilon";
    config.norm_epsilon = static_cast<float>(LW_TRY(settings.metadata.number(settings.key(epsilon))));
    LW_TRY(settle_shape(config, files.name));

    return settings.require(
        {"attention.value_length", static_cast<double>(config.head_size), "a value size unlike the key size"});
}

Result<void> read_experts(const Settings& settings, ModelConfig& config) {
    config.experts = LW_TRY(settings.size("expert_count"));
    config.active_experts = LW_TRY(settings.size("expert_used_count"));
    config.normalises_routes = LW_TRY(settings.flag_or("expert_weights_norm", true));
    return {};
}

Result<void> read_cap(const Settings& settings, const Family& family, std::string_view name, float& cap) {
    if (!family.has_caps) return settings.require({name, 0, "soft-capping in this family"});
    cap = static_cast<float>(LW_TRY(settings.number_or(name, cap)));
    return {};
}

/// The pattern is a period, or a flag for each layer.
Result<void> read_window(const Settings& settings, ModelConfig& config) {
    config.window = LW_TRY(settings.size_or("attention.sliding_window", config.window));
    const std::string key = settings.key("attention.sliding_window_pattern");
    if (!settings.metadata.has(key)) return {};
    if (!settings.metadata.is_array(key)) {
        window_all_but_every(config, LW_TRY(settings.metadata.unsigned_integer(key)));
        return {};
    }
    config.is_windowed = LW_TRY(settings.metadata.booleans(key));
    if (config.is_windowed.size() == config.layers) return {};
    return failure(ErrorKind::bad_data, "{}: '{}' has {} entries for {} layers", settings.file, key,
                   config.is_windowed.size(), config.layers);
}

Result<void> read_scaling(const Settings& settings, std::uint32_t original, RopeSettings& rope) {
    // Older files give a factor and no type, and write a factor of 0 for none.
    const std::string type_key = settings.key("rope.scaling.type");
    const std::string_view type =
        settings.metadata.has(type_key) ? LW_TRY(settings.metadata.string(type_key)) : "linear";
    double factor =
        LW_TRY(settings.number_or("rope.scaling.factor", LW_TRY(settings.number_or("rope.scale_linear", 0))));
    if (factor == 0) factor = 1;
    rope.magnitude = LW_TRY(settings.number_or("rope.scaling.attn_factor", 1));
    if (type == "linear") {
        rope.linear_factor = factor;
    } else if (type == "yarn") {
        YarnScaling& yarn = rope.yarn.emplace(factor, original);
        yarn.low_turns = LW_TRY(settings.number_or("rope.scaling.yarn_beta_slow", yarn.low_turns));
        yarn.high_turns = LW_TRY(settings.number_or("rope.scaling.yarn_beta_fast", yarn.high_turns));
        yarn.whole_pairs = LW_TRY(settings.flag_or("rope.scaling.yarn_truncate", true));
        rope.magnitude *= LW_TRY(settings.number_or("rope.scaling.yarn_attn_factor", yarn_magnitude(factor)));
    } else if (type != "none" && type != "longrope") {
        return refuse(text("{}: '{}' is \"{}\"", settings.file, type_key, formats::printable(type)),
                      "RoPE scaling other than linear, llama3, yarn and longrope");
    }
    return {};
}

Result<void> read_pair_factors(const ModelFiles& files, std::uint32_t original, RopeSettings& rope) {
    TensorStock stock = LW_TRY(TensorStock::create(files.tensors, gguf_names, files.name));
    const auto take = [&](std::string_view name) -> Result<std::vector<float>> {
        return LW_TRY(stock.take(name, 1, rope.turned / 2)).decoded();
    };
    if (stock.has(gguf_pair_factors)) {
        rope.pair_factors = LW_TRY(take(gguf_pair_factors));
    } else if (stock.has(gguf_short_factors) || stock.has(gguf_long_factors)) {
        rope.pair_factors = LW_TRY(take(gguf_short_factors));
        rope.when_long = {LW_TRY(take(gguf_long_factors)), original};
    }
    return {};
}

Result<void> read_rope(const Settings& settings, const ModelFiles& files, Blueprint& blueprint) {
    ModelConfig& config = blueprint.config;
    if (!blueprint.family->turns_part_of_head) {
        LW_TRY(settings.require(
            {"rope.dimension_count", static_cast<double>(config.head_size), "RoPE on part of a head"}));
    }
    RopeSettings& rope = config.rope.emplace(LW_TRY(settings.size_or("rope.dimension_count", config.head_size)));
    rope.theta = LW_TRY(settings.number_or("rope.freq_base", rope.theta));
    const std::uint32_t original = LW_TRY(settings.size_or("rope.scaling.original_context_length", config.context));
    LW_TRY(read_scaling(settings, original, rope));
    if (auto& local = config.window_rope) {
        *local = {.turned = rope.turned, .theta = LW_TRY(settings.number_or("rope.freq_base_swa", local->theta))};
    }
    return read_pair_factors(files, original, rope);
}

}  // namespace

Result<Blueprint> read_blueprint(const formats::GgufMetadata& metadata, const ModelFiles& files) {
    const Family& family = *LW_TRY(family_of_architecture(LW_TRY(metadata.string("general.architecture")), files.name));
    if (files.tensors.empty()) return failure(ErrorKind::bad_data, "{}: holds metadata but no weights", files.name);
    const Settings settings{metadata, family.name, files.name};
    for (const NeutralSetting& setting : neutral_gguf_settings) LW_TRY(settings.require(setting));

    Blueprint blueprint = start_blueprint(family, gguf_names);
    ModelConfig& config = blueprint.config;
    LW_TRY(read_shape(settings, files, blueprint));
    if (family.assume_for_gguf != nullptr) family.assume_for_gguf(blueprint);
    LW_TRY(family.has_experts ? read_experts(settings, config)
                              : settings.require({"expert_count", 0, "a mixture of experts in this family"}));
    LW_TRY(read_cap(settings, family, "attn_logit_softcapping", config.attention_cap));
    LW_TRY(read_cap(settings, family, "final_logit_softcapping", config.logit_cap));
    LW_TRY(read_window(settings, config));
    if (!blueprint.learned_positions) LW_TRY(read_rope(settings, files, blueprint));
    LW_TRY(check_settings(blueprint, files.name));
    for (const std::string_view ending : {"eos", "eot", "eom"}) {
        const std::string key = text("tokenizer.ggml.{}_token_id", ending);
        if (metadata.has(key)) add_stop_token(config, LW_TRY(metadata.number(key)));
    }
    return blueprint;
}

}  // namespace lanewise::llm
