#include "llm/checkpoint/summary.hpp"

#include "llm/checkpoint/assemble.hpp"
#include "message/message.hpp"

namespace lanewise::llm {
namespace {

/// The keys are the usual ones, tried for a model whose settings cannot be read as a whole.
struct ShapeField {
    std::string_view name;
    std::uint32_t ModelConfig::* member;
    std::string_view gguf_key;
    std::string_view config_key;
};

constexpr auto shape_fields = std::to_array<ShapeField>({
    {"layers", &ModelConfig::layers, "block_count", "num_hidden_layers"},
    {"width", &ModelConfig::width, "embedding_length", "hidden_size"},
    {"hidden", &ModelConfig::hidden, "feed_forward_length", "intermediate_size"},
    {"heads", &ModelConfig::heads, "attention.head_count", "num_attention_heads"},
    {"kv_heads", &ModelConfig::kv_heads, "attention.head_count_kv", "num_key_value_heads"},
    {"head_size", &ModelConfig::head_size, "attention.key_length", "head_dim"},
    {"vocabulary", &ModelConfig::vocabulary, "vocab_size", "vocab_size"},
    {"context", &ModelConfig::context, "context_length", "max_position_embeddings"},
});

void describe(const formats::GgufMetadata& metadata, ModelSummary& summary) {
    if (const auto name = metadata.string("general.name")) summary.name = *name;
    const auto architecture = metadata.string("general.architecture");
    if (!architecture) return;
    summary.architecture = *architecture;
    for (const ShapeField& field : shape_fields) {
        const auto size = metadata.unsigned_integer(text("{}.{}", *architecture, field.gguf_key));
        if (size) summary.shape.push_back({field.name, *size});
    }
}

void describe(const HuggingFaceSettings& settings, ModelSummary& summary) {
    if (!settings.config) return;
    if (const auto type = settings.config->get<std::string_view>("model_type")) summary.architecture = *type;
    for (const ShapeField& field : shape_fields) {
        const auto size = settings.config->get<std::uint32_t>(field.config_key);
        if (size) summary.shape.push_back({field.name, *size});
    }
}

void describe(const formats::Llama2cHeader&, ModelSummary& summary) { summary.architecture = llama_family.name; }

void add(TensorTotals& totals, const formats::StoredTensor& tensor) {
    ++totals.tensors;
    totals.parameters += *formats::value_count(tensor.shape);
    totals.bytes += tensor.bytes.size();
}

}  // namespace

Result<ModelSummary> summarise_model(const std::filesystem::path& path) {
    const ModelFiles files = LW_TRY(open_model_files(path));
    ModelSummary summary{.format = files.format, .version = files.version, .shards = files.mappings.size()};
    std::visit([&](const auto& settings) { describe(settings, summary); }, files.settings);

    const Result<Blueprint> blueprint = read_blueprint(files);
    if (blueprint) {
        summary.shape.clear();
        for (const ShapeField& field : shape_fields)
            summary.shape.push_back({field.name, blueprint->config.*field.member});
        if (const auto checked = check_tensors(*blueprint, files.tensors, files.name); !checked)
            summary.obstacle = checked.error();
    } else {
        summary.obstacle = blueprint.error();
    }
    for (const formats::StoredTensor& tensor : files.tensors) {
        if (blueprint && blueprint->names.is_derived(tensor.name)) continue;
        add(summary.total, tensor);
        add(summary.by_type[tensor.type_name], tensor);
    }
    return summary;
}

}  // namespace lanewise::llm
