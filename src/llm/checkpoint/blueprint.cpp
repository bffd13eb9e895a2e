#include "llm/checkpoint/blueprint.hpp"

#include "llm/checkpoint/rope.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise::llm {
namespace {

constexpr std::uint32_t max_layers = 1 << 12;
constexpr std::uint32_t max_heads = 1 << 12;
constexpr std::uint32_t max_head_size = 1 << 12;
constexpr std::uint32_t max_dimension = 1 << 24;
constexpr std::uint32_t max_context = 1 << 30;

Result<void> check_size(std::string_view file, std::string_view what, std::uint32_t size, std::uint32_t largest) {
    if (size >= 1 && size <= largest) return {};
    return failure(ErrorKind::bad_data, "{}: the {} is {}, but should be from 1 to {}", file, what, size, largest);
}

}  // namespace

Blueprint start_blueprint(const Family& family, const TensorNames& names) {
    Blueprint blueprint{.names = names, .learned_positions = !family.gguf_rope_pairing};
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
    return {};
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
    config.rope_frequencies = LW_TRY(rope_frequencies(config.head_size, {}, files.name));
    add_stop_token(config, 1);
    return blueprint;
}

Result<Blueprint> read_blueprint(const ModelFiles& files) {
    return std::visit([&](const auto& settings) { return read_blueprint(settings, files); }, files.settings);
}

}  // namespace lanewise::llm
