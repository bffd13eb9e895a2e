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
    Blueprint blueprint = start_blueprint(llama_family, gguf_names);
    ModelConfig& config = blueprint.config;
    config.layers = model.layers;
    config.width = model.width;
    config.hidden = model.hidden;
    config.heads = model.heads;
    config.kv_heads = model.kv_heads;
    config.vocabulary = model.vocabulary;
    config.context = model.context;
    config.norm_epsilon = 1e-5F;
    LW_TRY(settle_shape(config, model.name));
    config.rope = {.turned = config.head_size};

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

std::vector<StoredTensor> list_tensors(const RandomModel& model) {
    const std::uint64_t width = model.width;
    const std::uint64_t keys = width / model.heads * model.kv_heads;
    std::vector<StoredTensor> tensors;
    const auto add = [&](std::string_view prefix, std::string_view name, ElementType type,
                         std::vector<std::uint64_t> shape) {
        tensors.push_back(
            {text("{}{}.weight", prefix, name), std::string(formats::layout_of(type).name), type, std::move(shape)});
    };
    add("", gguf_names.token_embedding, model.body, {model.vocabulary, width});
    for (std::uint32_t layer = 0; layer < model.layers; ++layer) {
        const std::string prefix = text("{}{}.", gguf_names.layer_prefix, layer);
        add(prefix, gguf_names.attention_norm, ElementType::f32, {width});
        add(prefix, gguf_names.query, model.body, {width, width});
        add(prefix, gguf_names.key, model.body, {keys, width});
        add(prefix, gguf_names.value, model.body, {keys, width});
        add(prefix, gguf_names.attention_output, model.body, {width, width});
        add(prefix, gguf_names.feed_forward_norm, ElementType::f32, {width});
        add(prefix, gguf_names.feed_forward.gate, model.body, {model.hidden, width});
        add(prefix, gguf_names.feed_forward.up, model.body, {model.hidden, width});
        add(prefix, gguf_names.feed_forward.down, model.body, {width, model.hidden});
    }
    add("", gguf_names.output_norm, ElementType::f32, {width});
    add("", gguf_names.output, model.output, {model.vocabulary, width});
    return tensors;
}

formats::GgufPieceSource random_pieces(std::span<const StoredTensor> tensors, std::uint64_t seed) {
    return [=](std::size_t index, std::uint64_t first_block, std::span<std::byte> piece) -> Result<void> {
        constexpr std::uint64_t large_odd = 0xD1342543DE82EF95;
        fill_random_blocks(*tensors[index].type, piece, (seed * large_odd + index) * large_odd + first_block);
        if (tensors[index].shape.size() > 1) return {};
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
    });
    return models;
}

Result<void> write_random_gguf(const RandomModel& model, const std::filesystem::path& path, std::uint64_t seed) {
    const ModelConfig config = LW_TRY(blueprint_of(model)).config;
    const formats::GgufValues metadata{
        {"general.architecture", config.family},
        {"general.name", model.name},
        {"llama.attention.head_count", config.heads},
        {"llama.attention.head_count_kv", config.kv_heads},
        {"llama.attention.layer_norm_rms_epsilon", config.norm_epsilon},
        {"llama.block_count", config.layers},
        {"llama.context_length", config.context},
        {"llama.embedding_length", config.width},
        {"llama.feed_forward_length", config.hidden},
        {"llama.rope.dimension_count", config.head_size},
        {"llama.vocab_size", config.vocabulary},
        {"tokenizer.ggml.model", std::string("no_vocab")},
    };
    const std::vector<StoredTensor> tensors = list_tensors(model);
    return formats::write_gguf(path, metadata, tensors, random_pieces(tensors, seed));
}

Result<Checkpoint> random_checkpoint(const RandomModel& model, std::uint64_t seed) {
    const Blueprint blueprint = LW_TRY(blueprint_of(model));
    std::vector<StoredTensor> tensors = list_tensors(model);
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
