// Qwen2 and 2.5 are Llama's layers with biases on query, key and value. Qwen3 has a norm on each query and key head
// in their place, and may have experts.

#include "llm/checkpoint/families/llama.hpp"
#include "llm/checkpoint/refusal.hpp"

namespace lanewise::llm {
namespace {

using formats::Json;

Result<void> read_qwen(const Json& json, Blueprint& blueprint, std::uint32_t head_size) {
    LW_TRY(read_llama_settings(json, blueprint, {.head_size = head_size, .context = 32768}));
    if (!LW_TRY(json.get_or("use_sliding_window", false))) blueprint.config.window = 0;
    return {};
}

template <std::uint32_t HeadSize>
Result<void> read_dense_qwen(const Json& json, Blueprint& blueprint) {
    LW_TRY(read_qwen(json, blueprint, HeadSize));
    const std::uint32_t first = LW_TRY(json.get_or("max_window_layers", 28U));
    for (std::uint32_t layer = 0; layer < blueprint.config.layers; ++layer) {
        blueprint.config.is_windowed[layer] = layer >= first;
    }
    return {};
}

Result<void> read_qwen_experts(const Json& json, Blueprint& blueprint) {
    constexpr std::string_view dense = "a model with experts in only some layers";
    LW_TRY(require_neutral(json, std::to_array<NeutralSetting>({{"decoder_sparse_step", 1, dense}})));
    if (const auto layers = json.find("mlp_only_layers"); layers && !LW_TRY(layers->elements()).empty()) {
        return refuse(layers->place() + " is not empty", dense);
    }
    ModelConfig& config = blueprint.config;
    config.experts =
        LW_TRY(json.get<std::uint32_t>(json.find("num_local_experts") ? "num_local_experts" : "num_experts"));
    config.active_experts = LW_TRY(json.get_or("num_experts_per_tok", 8U));
    config.normalises_routes = LW_TRY(json.get_or("norm_topk_prob", false));
    return read_qwen(json, blueprint, 0);
}

}  // namespace

constinit const Family qwen2_family{.name = "qwen2", .model_types = {"qwen2"}, .read_config = read_dense_qwen<0>};

constinit const Family qwen3_family{
    .name = "qwen3",
    .model_types = {"qwen3"},
    .has_head_norms = true,
    .read_config = read_dense_qwen<128>,
};

constinit const Family qwen3_moe_family{
    .name = "qwen3moe",
    .model_types = {"qwen3_moe"},
    .has_head_norms = true,
    .has_experts = true,
    .read_config = read_qwen_experts,
};

}  // namespace lanewise::llm
