#include "llm/checkpoint/blueprint.hpp"

#include "message/message.hpp"

#include <algorithm>
#include <cmath>

namespace lanewise::llm {
namespace {

constexpr std::uint32_t max_layers = 1 << 12;
constexpr std::uint32_t max_heads = 1 << 12;
constexpr std::uint32_t max_head_size = 1 << 12;
constexpr std::uint32_t max_dimension = 1 << 24;
constexpr std::uint32_t max_experts = 1 << 10;

Result<void> check_size(std::string_view file, std::string_view what, std::uint32_t size, std::uint32_t largest) {
    if (size >= 1 && size <= largest) return {};
    return failure(ErrorKind::bad_data, "{}: the {} is {}, but should be from 1 to {}", file, what, size, largest);
}

}  // namespace

Blueprint start_blueprint(const Family& family, const TensorNames& names) {
    Blueprint blueprint{.family = &family, .names = names, .learned_positions = !family.gguf_rope_pairing};
    blueprint.config.family = family.name;
    blueprint.config.norm = family.norm;
    blueprint.config.activation = family.activation;
    blueprint.config.rope_pairing = family.gguf_rope_pairing.value_or(RopePairing::adjacent);
    if (family.always_biased) {
        blueprint.norm_biases = blueprint.attention_biases = blueprint.feed_forward_biases = Presence::required;
    }
    return blueprint;
}

Result<void> settle_shape(ModelConfig& config, std::string_view file) {
    LW_TRY(check_size(file, "number of layers", config.layers, max_layers));
    LW_TRY(check_size(file, "width", config.width, max_dimension));
    LW_TRY(check_size(file, "feed-forward width", config.hidden, max_dimension));
    LW_TRY(check_size(file, "number of heads", config.heads, max_heads));
    LW_TRY(check_size(file, "number of key-value heads", config.kv_heads, config.heads));
    LW_TRY(check_size(file, "vocabulary size", config.vocabulary, max_dimension));
    LW_TRY(check_size(file, "context length", config.context, max_context));
    if (config.heads % config.kv_heads != 0) {
        return failure(ErrorKind::bad_data, "{}: {} key-value heads do not divide {} heads", file, config.kv_heads,
                       config.heads);
    }
    if (config.head_size == 0) {
        if (config.width % config.heads != 0) {
            return failure(ErrorKind::bad_data, "{}: {} heads do not divide a width of {}", file, config.heads,
                           config.width);
        }
        config.head_size = config.width / config.heads;
    }
    LW_TRY(check_size(file, "head size", config.head_size, max_head_size));
    if (config.head_size % 2 != 0) {
        return failure(ErrorKind::unsupported, "{}: the head size is {}; an odd one is not supported", file,
                       config.head_size);
    }
    if (!(config.norm_epsilon > 0 && config.norm_epsilon <= 1)) {
        return failure(ErrorKind::bad_data, "{}: the norm's epsilon is {}, but should be above 0 and at most 1", file,
                       config.norm_epsilon);
    }
    config.attention_scale = 1 / std::sqrt(static_cast<float>(config.head_size));
    config.is_windowed.assign(config.layers, true);
    return {};
}

Result<void> check_settings(const Blueprint& blueprint, std::string_view file) {
    const ModelConfig& config = blueprint.config;
    if (blueprint.family->has_experts) {
        LW_TRY(check_size(file, "number of experts", config.experts, max_experts));
        LW_TRY(check_size(file, "number of experts for a token", config.active_experts, config.experts));
        LW_TRY(check_size(file, "size of an expert's matrices", config.hidden, max_dimension / config.experts));
        LW_TRY(check_size(file, "width", config.width, max_dimension / config.experts));
    }
    for (const auto& [what, value] :
         {std::pair("scale of attention", config.attention_scale), std::pair("cap on attention", config.attention_cap),
          std::pair("cap on logits", config.logit_cap)}) {
        if (value == 0 || (value >= 1e-6F && value <= 1e6F)) continue;
        return failure(ErrorKind::bad_data, "{}: the {} is {}, but should be from 1e-6 to 1e6", file, what, value);
    }
    for (const auto& rope : {config.rope, config.window_rope}) {
        if (rope) LW_TRY(check_rope(*rope, config.head_size, file));
    }
    return {};
}

void window_all_but_every(ModelConfig& config, std::uint32_t period) {
    for (std::uint32_t layer = 0; layer < config.layers; ++layer) {
        config.is_windowed[layer] = period == 0 || (layer + 1) % period != 0;
    }
}

void add_stop_token(ModelConfig& config, double id) {
    if (!(id >= 0 && id < config.vocabulary)) return;
    const auto token = static_cast<std::uint32_t>(id);
    if (!std::ranges::contains(config.stop_tokens, token)) config.stop_tokens.push_back(token);
}

/// The constants are those of llama2.c's own program, which ends a text only at the next start token.
Result<Blueprint> read_blueprint(const formats::Llama2cHeader& header, const ModelFiles& files) {
    Blueprint blueprint = start_blueprint(llama_family, gguf_names);
    ModelConfig& config = blueprint.config;
    config.layers = header.layers;
    config.width = header.width;
    config.hidden = header.hidden;
    config.heads = header.heads;
    config.kv_heads = header.kv_heads;
    config.vocabulary = header.vocabulary;
    config.context = header.context;
    config.norm_epsilon = 1e-5F;
    LW_TRY(settle_shape(config, files.name));
    config.rope = {.turned = config.head_size};
    add_stop_token(config, 1);
    return blueprint;
}

Result<Blueprint> read_blueprint(const ModelFiles& files) {
    return std::visit([&](const auto& settings) { return read_blueprint(settings, files); }, files.settings);
}

}  // namespace lanewise::llm
