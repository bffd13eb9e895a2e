#include "llm/checkpoint/random_model.hpp"

#include "formats/byte_reader.hpp"
#include "formats/gguf/writer.hpp"
#include "llm/checkpoint/assemble.hpp"

#include <algorithm>
#include <new>

namespace lanewise::llm {
namespace {

using formats::ElementType;
using formats::StoredTensor;

Result<Blueprint> blueprint_of(const RandomModel& model) {
    const Family& family = *LW_TRY(family_of_architecture(model.family, model.name));
    Blueprint blueprint = start_blueprint(family, gguf_names);
    ModelConfig& config = blueprint.config;
    config.layers = model.layers;
    config.width = model.width;
    config.hidden = model.hidden;
    config.heads = model.heads;
    config.kv_heads = model.kv_heads;
    config.head_size = model.head_size;
    config.window = model.window;
    config.vocabulary = model.vocabulary;
    config.context = model.context;
    config.norm_epsilon = 1e-5F;
    LW_TRY(settle_shape(config, model.name));
    if (family.assume_for_gguf != nullptr) family.assume_for_gguf(blueprint);
    config.rope = {.turned = config.head_size};
    if (config.window_rope) config.window_rope = config.rope;

    for (const auto& [type, row] : {std::pair(model.body, model.width), std::pair(model.body, model.hidden),
                                    std::pair(model.output, model.width)}) {
        const formats::ElementLayout& layout = formats::layout_of(type);
        if (row % layout.block_values != 0) {
            return failure(ErrorKind::invalid_argument, "{}: rows of {} values do not fill {}'s blocks of {}",
                           model.name, row, layout.name, layout.block_values);
        }
    }
    return blueprint;
}

std::vector<StoredTensor> list_tensors(const RandomModel& model, const Blueprint& blueprint) {
    const std::uint64_t width = model.width;
    const std::uint64_t head = blueprint.config.head_size;
    const std::uint64_t queries = head * model.heads, keys = head * model.kv_heads;
    const bool is_tied = blueprint.family == &gemma3_family;
    std::vector<StoredTensor> tensors;
    const auto add = [&](std::string_view prefix, std::string_view name, ElementType type,
                         std::vector<std::uint64_t> shape, std::string_view part = "weight") {
        tensors.push_back(
            {text("{}{}.{}", prefix, name, part), std::string(formats::layout_of(type).name), type, std::move(shape)});
    };
    add("", gguf_names.token_embedding, is_tied ? model.output : model.body, {model.vocabulary, width});
    for (std::uint32_t layer = 0; layer < model.layers; ++layer) {
        const std::string prefix = text("{}{}.", gguf_names.layer_prefix, layer);
        add(prefix, gguf_names.attention_norm, ElementType::f32, {width});
        add(prefix, gguf_names.query, model.body, {queries, width});
        add(prefix, gguf_names.key, model.body, {keys, width});
        add(prefix, gguf_names.value, model.body, {keys, width});
        add(prefix, gguf_names.attention_output, model.body, {width, queries});
        if (blueprint.family == &qwen2_family) {
            add(prefix, gguf_names.query, ElementType::f32, {queries}, "bias");
            for (const auto name : {gguf_names.key, gguf_names.value})
                add(prefix, name, ElementType::f32, {keys}, "bias");
        }
        if (blueprint.family->has_head_norms) {
            for (const auto name : {gguf_names.query_norm, gguf_names.key_norm})
                add(prefix, name, ElementType::f32, {head});
        }
        if (blueprint.family->has_post_norms) {
            for (const auto name : {gguf_names.post_attention_norm, gguf_names.post_feed_forward_norm})
                add(prefix, name, ElementType::f32, {width});
        }
        add(prefix, gguf_names.feed_forward_norm, ElementType::f32, {width});
        add(prefix, gguf_names.feed_forward.gate, model.body, {model.hidden, width});
        add(prefix, gguf_names.feed_forward.up, model.body, {model.hidden, width});
        add(prefix, gguf_names.feed_forward.down, model.body, {width, model.hidden});
    }
    add("", gguf_names.output_norm, ElementType::f32, {width});
    if (!is_tied) add("", gguf_names.output, model.output, {model.vocabulary, width});
    return tensors;
}

formats::GgufPieceSource random_pieces(std::span<const StoredTensor> tensors, std::uint64_t seed) {
    return [=](std::size_t index, std::uint64_t first_block, std::span<std::byte> piece) -> Result<void> {
        constexpr std::uint64_t large_odd = 0xD1342543DE82EF95;
        fill_random_blocks(*tensors[index].type, piece, (seed * large_odd + index) * large_odd + first_block);
        if (tensors[index].shape.size() > 1 || tensors[index].name.ends_with(".bias")) return {};
        for (std::size_t at = 0; at < piece.size(); at += sizeof(float)) {
            const float gain = 1 + 4 * formats::load<float>(&piece[at]);
            std::memcpy(&piece[at], &gain, sizeof gain);
        }
        return {};
    };
}

}  // namespace

std::span<const RandomModel> benchmark_models() {
    static const auto models = std::to_array<RandomModel>({
        {"llama2-7b-q4_0", 32, 4096, 11008, 32, 32, 32000, 8192, ElementType::q4_0, ElementType::q6_k},
        {"llama3-8b-q4_k", 32, 4096, 14336, 32, 8, 128'256, 8192, ElementType::q4_k, ElementType::q6_k},
        {"tinyllama-q4_0", 22, 2048, 5632, 32, 4, 32000, 8192, ElementType::q4_0, ElementType::q6_k},
        {"stories110m-f16", 12, 768, 2048, 12, 12, 32000, 8192, ElementType::f16, ElementType::f16},
        {"qwen2.5-7b-q4_k", 28, 3584, 18944, 28, 4, 152'064, 8192, ElementType::q4_k, ElementType::q6_k, "qwen2"},
        {"gemma3-4b-q4_0", 34, 2560, 10240, 8, 4, 262'144, 8192, ElementType::q4_0, ElementType::q6_k, "gemma3", 256,
         1024},
    });
    return models;
}

Result<void> write_random_gguf(const RandomModel& model, const std::filesystem::path& path, std::uint64_t seed) {
    const Blueprint blueprint = LW_TRY(blueprint_of(model));
    const ModelConfig& config = blueprint.config;
    const auto key = [&](std::string_view name) { return text("{}.{}", config.family, name); };
    formats::GgufValues metadata{
        {"general.architecture", config.family},
        {"general.name", model.name},
        {key("attention.head_count"), config.heads},
        {key("attention.head_count_kv"), config.kv_heads},
        {key("attention.key_length"), config.head_size},
        {key("attention.value_length"), config.head_size},
        {key("attention.layer_norm_rms_epsilon"), config.norm_epsilon},
        {key("block_count"), config.layers},
        {key("context_length"), config.context},
        {key("embedding_length"), config.width},
        {key("feed_forward_length"), config.hidden},
        {key("rope.dimension_count"), config.head_size},
        {key("vocab_size"), config.vocabulary},
        {"tokenizer.ggml.model", std::string("no_vocab")},
    };
    if (config.window != 0) metadata.insert(metadata.end(), {key("attention.sliding_window"), config.window});
    const std::vector<StoredTensor> tensors = list_tensors(model, blueprint);
    return formats::write_gguf(path, metadata, tensors, random_pieces(tensors, seed));
}

Result<Checkpoint> random_checkpoint(const RandomModel& model, std::uint64_t seed) {
    const Blueprint blueprint = LW_TRY(blueprint_of(model));
    std::vector<StoredTensor> tensors = list_tensors(model, blueprint);
    const formats::GgufPieceSource fill = random_pieces(tensors, seed);
    std::vector<std::shared_ptr<const void>> storage;
    for (std::size_t index = 0; index < tensors.size(); ++index) {
        const formats::ElementLayout& layout = formats::layout_of(*tensors[index].type);
        const std::uint64_t blocks = *formats::value_count(tensors[index].shape) / layout.block_values;
        const std::uint64_t size = blocks * layout.block_bytes;
        const std::shared_ptr<std::byte[]> owner(new (std::nothrow) std::byte[size]);
        if (!owner)
            return failure(ErrorKind::out_of_memory, "{}: no memory for a tensor of {} bytes", model.name, size);
        const std::span<std::byte> bytes(owner.get(), size);
        for (std::uint64_t first = 0; first < blocks; first += formats::gguf_piece_blocks) {
            const std::uint64_t count = std::min(formats::gguf_piece_blocks, blocks - first);
            LW_TRY(fill(index, first, bytes.subspan(first * layout.block_bytes, count * layout.block_bytes)));
        }
        tensors[index].bytes = bytes;
        storage.push_back(owner);
    }
    Checkpoint checkpoint = LW_TRY(assemble(blueprint, tensors, model.name));
    checkpoint.storage = std::move(storage);
    return checkpoint;
}

}  // namespace lanewise::llm
