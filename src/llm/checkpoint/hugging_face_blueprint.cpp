// Reads what every family's config.json has in common.

#include "llm/checkpoint/blueprint.hpp"
#include "llm/checkpoint/refusal.hpp"
#include "llm/checkpoint/rope.hpp"
#include "message/message.hpp"

namespace lanewise::llm {
namespace {

using formats::Json;

constexpr std::size_t max_stop_tokens = 1 << 10;

constexpr auto neutral_settings = std::to_array<NeutralSetting>({
    {"quantization_config", 0, "a quantised safetensors model"},
    {"quantization", 0, "a quantised safetensors model"},
    {"num_local_experts", 0, "a mixture of experts"},
    {"num_experts", 0, "a mixture of experts"},
    {"n_routed_experts", 0, "a mixture of experts"},
    {"attn_logit_softcapping", 0, "soft-capping"},
    {"final_logit_softcapping", 0, "soft-capping"},
    {"clip_qkv", 0, "clamping"},
    {"is_causal", 1, "bidirectional attention"},
});

constexpr auto neutral_rope_settings = std::to_array<NeutralSetting>({
    {"partial_rotary_factor", 1, "RoPE on part of a head"},
    {"rotary_pct", 1, "RoPE on part of a head"},
    {"rope_interleaved", 0, "interleaved RoPE in safetensors"},
    {"rope_traditional", 0, "interleaved RoPE in safetensors"},
});

/// A window as long as the context hides nothing.
Result<void> require_full_attention(const Json& json, std::uint32_t context) {
    const auto window = json.find("sliding_window");
    if (window && LW_TRY(json.get_or("use_sliding_window", true)) && LW_TRY(window->as<std::uint64_t>()) < context) {
        return refuse(window->statement(), "sliding-window attention");
    }
    if (const auto list = json.find("layer_types")) {
        const std::vector<Json> types = LW_TRY(list->elements());
        for (const Json& type : types) {
            if (type.as<std::string_view>() != "full_attention") return refuse(type.statement(), "such a layer");
        }
    }
    return {};
}

Result<void> read_scaling(const Json& block, std::uint32_t context, RopeSettings& rope) {
    const std::vector<Json> members = LW_TRY(block.members());
    LW_TRY(require_neutral(block, neutral_rope_settings));
    rope.theta = LW_TRY(block.get_or("rope_theta", rope.theta));

    const auto type = block.find("rope_type").or_else([&] { return block.find("type"); });
    if (!type) {
        for (const Json& member : members) {
            if (member.key() != "rope_theta" && member.key() != "partial_rotary_factor") {
                return refuse(member.statement(), "RoPE scaling with no 'rope_type'");
            }
        }
        return {};
    }
    const auto name = LW_TRY(type->as<std::string_view>());
    rope = {.theta = rope.theta};
    if (name == "linear") {
        rope.linear_factor = LW_TRY(block.get<double>("factor"));
    } else if (name == "llama3") {
        rope.llama3 = {
            .factor = LW_TRY(block.get<double>("factor")),
            .low_turns = LW_TRY(block.get<double>("low_freq_factor")),
            .high_turns = LW_TRY(block.get<double>("high_freq_factor")),
            .original_context = LW_TRY(block.get_or<double>("original_max_position_embeddings", context)),
        };
    } else if (name != "default") {
        return refuse(type->statement(), "RoPE scaling other than linear and llama3");
    }
    return {};
}

Result<void> read_rope(const Json& json, ModelConfig& config) {
    LW_TRY(require_neutral(json, neutral_rope_settings));
    RopeSettings rope;
    rope.theta = LW_TRY(json.get_or("rope_theta", rope.theta));
    // transformers 5 writes the first. Where someone has added the older one too, that one wins.
    for (const std::string_view key : {"rope_parameters", "rope_scaling"}) {
        if (const auto block = json.find(key)) LW_TRY(read_scaling(*block, config.context, rope));
    }
    config.rope_pairing = RopePairing::halves;
    config.rope_frequencies = LW_TRY(rope_frequencies(config.head_size, rope, json.file()));
    return {};
}

Result<void> read_stop_tokens(const Json& json, ModelConfig& config) {
    const auto given = json.find("eos_token_id");
    if (!given) return {};
    const std::vector<Json> ids = given->is_array() ? LW_TRY(given->elements()) : std::vector{*given};
    if (ids.size() > max_stop_tokens) {
        return failure(ErrorKind::bad_data, "{} of {} ids; the limit is {}", given->statement(), ids.size(),
                       max_stop_tokens);
    }
    for (const Json& id : ids) add_stop_token(config, LW_TRY(id.as<double>()));
    return {};
}

}  // namespace

Result<Blueprint> read_blueprint(const HuggingFaceSettings& settings, const ModelFiles& files) {
    if (!settings.config) {
        return failure(ErrorKind::not_found,
                       "{}: there is no config.json beside the weights to say what model they are", files.name);
    }
    const Json& json = *settings.config;
    const Family& family = *LW_TRY(find_family(LW_TRY(json.get<std::string_view>("model_type")), json.file()));
    LW_TRY(require_neutral(json, neutral_settings));

    Blueprint blueprint = start_blueprint(family, family.hugging_face_names);
    ModelConfig& config = blueprint.config;
    LW_TRY(family.read_config(json, blueprint));
    LW_TRY(settle_shape(config, json.file()));
    LW_TRY(require_full_attention(json, config.context));
    if (!blueprint.learned_positions) LW_TRY(read_rope(json, config));
    if (const auto tied = json.find("tie_word_embeddings")) blueprint.tied = LW_TRY(tied->as<bool>());
    LW_TRY(read_stop_tokens(json, config));
    if (settings.generation_config) LW_TRY(read_stop_tokens(*settings.generation_config, config));
    return blueprint;
}

}  // namespace lanewise::llm
