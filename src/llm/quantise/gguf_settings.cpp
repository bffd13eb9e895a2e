#include "llm/quantise/draft.hpp"
#include "message/message.hpp"

#include <cmath>

namespace lanewise::llm {
namespace {

struct Keys {
    std::string_view architecture;
    formats::GgufValues values;

    void set(std::string_view name, formats::GgufValue value) {
        values[text("{}.{}", architecture, name)] = std::move(value);
    }
    void set_number(std::string_view name, double value) { set(name, static_cast<float>(value)); }
};

/// Llama 3's scaling and LongRoPE's factors are tensors.
void set_rope(Keys& keys, const RopeSettings& rope) {
    keys.set("rope.dimension_count", rope.turned);
    keys.set_number("rope.freq_base", rope.theta);
    double implied_magnitude = 1;
    if (const auto& yarn = rope.yarn) {
        keys.set("rope.scaling.type", std::string("yarn"));
        keys.set_number("rope.scaling.factor", yarn->factor);
        keys.set("rope.scaling.original_context_length", static_cast<std::uint32_t>(yarn->original_context));
        keys.set_number("rope.scaling.yarn_beta_slow", yarn->low_turns);
        keys.set_number("rope.scaling.yarn_beta_fast", yarn->high_turns);
        if (!yarn->whole_pairs) keys.set("rope.scaling.yarn_truncate", false);
        implied_magnitude = yarn_magnitude(yarn->factor);
    } else if (rope.linear_factor != 1) {
        keys.set("rope.scaling.type", std::string("linear"));
        keys.set_number("rope.scaling.factor", rope.linear_factor);
    }
    if (rope.when_long) keys.set("rope.scaling.original_context_length", rope.when_long->original_context);
    if (rope.magnitude != implied_magnitude)
        keys.set_number("rope.scaling.attn_factor", rope.magnitude / implied_magnitude);
}

}  // namespace

ModelConfig assumed_in_gguf(const Family& family, const ModelConfig& config) {
    Blueprint blueprint = start_blueprint(family, gguf_names);
    ModelConfig& assumed = blueprint.config;
    assumed.layers = config.layers;
    assumed.width = config.width;
    assumed.heads = config.heads;
    assumed.attention_scale = static_cast<float>(1 / std::sqrt(config.head_size));
    assumed.is_windowed.assign(config.layers, true);
    if (family.assume_for_gguf != nullptr) family.assume_for_gguf(blueprint);
    return assumed;
}

formats::GgufValues gguf_settings(const Family& family, const ModelConfig& config) {
    Keys keys{family.name, {{"general.architecture", std::string(family.name)}}};
    keys.set("block_count", config.layers);
    keys.set("context_length", config.context);
    keys.set("embedding_length", config.width);
    keys.set("feed_forward_length", config.hidden);
    keys.set("vocab_size", config.vocabulary);
    keys.set("attention.head_count", config.heads);
    keys.set("attention.head_count_kv", config.kv_heads);
    keys.set("attention.key_length", config.head_size);
    keys.set("attention.value_length", config.head_size);
    keys.set(config.norm == Norm::rms ? "attention.layer_norm_rms_epsilon" : "attention.layer_norm_epsilon",
             config.norm_epsilon);
    if (family.has_experts) {
        keys.set("expert_count", config.experts);
        keys.set("expert_used_count", config.active_experts);
        keys.set("expert_feed_forward_length", config.hidden);
        keys.set("expert_weights_norm", config.normalises_routes);
    }
    if (family.has_caps) {
        keys.set("attn_logit_softcapping", config.attention_cap);
        keys.set("final_logit_softcapping", config.logit_cap);
    }
    const ModelConfig assumed = assumed_in_gguf(family, config);
    if (config.window != 0 || assumed.window != 0) keys.set("attention.sliding_window", config.window);
    if (config.window != 0 && config.is_windowed != assumed.is_windowed) {
        keys.set("attention.sliding_window_pattern", formats::GgufArray{config.is_windowed});
    }
    if (config.rope) set_rope(keys, *config.rope);
    if (config.window_rope) keys.set_number("rope.freq_base_swa", config.window_rope->theta);
    return std::move(keys.values);
}

}  // namespace lanewise::llm
