// Reads what every family's config.json has in common.

#include "llm/checkpoint/blueprint.hpp"
#include "llm/checkpoint/hugging_face_rope.hpp"
#include "llm/checkpoint/refusal.hpp"
#include "message/message.hpp"

namespace lanewise::llm {
namespace {

using formats::Json;

constexpr std::size_t max_stop_tokens = 1 << 10;

constexpr auto neutral_settings = std::to_array<NeutralSetting>({
    {"quantization_config", 0, "a quantised safetensors model"},
    {"quantization", 0, "a quantised safetensors model"},
    {"clip_qkv", 0, "clamping"},
    {"is_causal", 1, "bidirectional attention"},
    {"use_bidirectional_attention", 0, "bidirectional attention"},
});

constexpr auto without_experts = std::to_array<NeutralSetting>({
    {"num_local_experts", 0, "a mixture of experts in this family"},
    {"num_experts", 0, "a mixture of experts in this family"},
    {"n_routed_experts", 0, "a mixture of experts in this family"},
});

constexpr auto without_caps = std::to_array<NeutralSetting>({
    {"attn_logit_softcapping", 0, "soft-capping in this family"},
    {"final_logit_softcapping", 0, "soft-capping in this family"},
});

Result<void> read_layer_types(const Json& json, ModelConfig& config) {
    const auto list = json.find("layer_types");
    if (!list) return {};
    const std::vector<Json> types = LW_TRY(list->elements());
    if (types.size() != config.layers) return list->mismatch(text("one of {} elements", config.layers));
    for (std::size_t layer = 0; layer < types.size(); ++layer) {
        const auto type = types[layer].as<std::string_view>();
        config.is_windowed[layer] = type == "sliding_attention" && config.window != 0;
        if (!config.is_windowed[layer] && type != "full_attention")
            return refuse(types[layer].statement(), "such a layer");
    }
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
    const Json& root = *settings.config;
    const Family& family = *LW_TRY(family_of_model_type(LW_TRY(root.get<std::string_view>("model_type")), root.file()));
    // A model that also takes images keeps its language model's settings apart.
    const Json json = root.find("text_config").value_or(root);
    for (const Json& object : {root, json}) LW_TRY(require_neutral(object, neutral_settings));
    if (!family.has_experts) LW_TRY(require_neutral(json, without_experts));
    if (!family.has_caps) LW_TRY(require_neutral(json, without_caps));

    Blueprint blueprint = start_blueprint(family, family.hugging_face_names);
    ModelConfig& config = blueprint.config;
    LW_TRY(family.read_config(json, blueprint));
    LW_TRY(read_layer_types(json, config));
    if (!blueprint.learned_positions) LW_TRY(read_hugging_face_rope(json, blueprint));
    LW_TRY(check_settings(blueprint, json.file()));
    for (const Json& object : {json, root}) {
        if (const auto tied = object.find("tie_word_embeddings")) blueprint.tied = LW_TRY(tied->as<bool>());
        LW_TRY(read_stop_tokens(object, config));
    }
    if (settings.generation_config) LW_TRY(read_stop_tokens(*settings.generation_config, config));
    return blueprint;
}

}  // namespace lanewise::llm
