#include "llm/quantise/quantise.hpp"

#include "formats/encode.hpp"
#include "formats/gguf/writer.hpp"
#include "formats/json_text.hpp"
#include "formats/parallel.hpp"
#include "llm/checkpoint/assemble.hpp"
#include "llm/tokenizer/gguf_vocabulary.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise::llm {
namespace {

/// The version of the block layouts, in "general.quantization_version".
constexpr std::uint32_t layout_version = 2;

Result<Draft> draft_from_gguf(const formats::GgufMetadata& metadata, const ModelFiles& files) {
    Draft draft{LW_TRY(metadata.values())};
    std::erase_if(draft.metadata, [](const auto& pair) {
        return pair.first.starts_with("split.") || pair.first.starts_with("quantize.");
    });
    for (const formats::StoredTensor& tensor : files.tensors) {
        if (!tensor.type || tensor.shape.empty()) {
            return failure(ErrorKind::unsupported, "{}: tensor '{}' cannot be decoded", files.name,
                           formats::printable(tensor.name));
        }
        const auto read_row = [&tensor, type = *tensor.type](std::uint64_t row, std::span<float> values) {
            const std::size_t size =
                values.size() / formats::layout_of(type).block_values * formats::layout_of(type).block_bytes;
            formats::decode(type, tensor.bytes.subspan(row * size, size), values);
        };
        draft.tensors.push_back({tensor.name, tensor.shape, read_row, tensor.type, tensor.bytes});
    }
    return draft;
}

Result<Draft> draft_from_checkpoint(const Family& family, const Checkpoint& checkpoint,
                                    const std::filesystem::path& source) {
    Draft draft{gguf_settings(family, checkpoint.config), gguf_tensors(family, checkpoint)};
    draft.metadata.merge(LW_TRY(gguf_vocabulary(source, checkpoint.config.vocabulary)));
    return draft;
}

bool encode_blocks(const DraftTensor& tensor, formats::ElementType type, std::uint64_t first_block,
                   std::span<std::byte> blocks) {
    const formats::ElementLayout& layout = formats::layout_of(type);
    std::vector<float> row(tensor.shape.back());
    const std::uint64_t row_blocks = row.size() / layout.block_values;
    while (!blocks.empty()) {
        tensor.read_row(first_block / row_blocks, row);
        const std::uint64_t skipped = first_block % row_blocks;
        const std::uint64_t count = std::min<std::uint64_t>(row_blocks - skipped, blocks.size() / layout.block_bytes);
        const std::span values = std::span(row).subspan(skipped * layout.block_values, count * layout.block_values);
        if (!formats::encode(type, values, blocks.first(count * layout.block_bytes))) return false;
        blocks = blocks.subspan(count * layout.block_bytes);
        first_block += count;
    }
    return true;
}

Result<void> fill_piece(const DraftTensor& tensor, formats::ElementType type, std::uint64_t first_block,
                        std::span<std::byte> piece, std::string_view file) {
    const formats::ElementLayout& layout = formats::layout_of(type);
    if (tensor.stored_type == type && layout.block_values > 1) {
        std::ranges::copy(tensor.stored_bytes.subspan(first_block * layout.block_bytes, piece.size()), piece.begin());
        return {};
    }
    constexpr std::size_t share_values = 1 << 16;
    const std::size_t share_blocks = share_values / layout.block_values;
    const std::size_t share_bytes = share_blocks * layout.block_bytes;
    return formats::run_in_parallel(
        (piece.size() + share_bytes - 1) / share_bytes, file, [&](std::size_t share) -> Result<void> {
            const std::span rest = piece.subspan(share * share_bytes);
            if (encode_blocks(tensor, type, first_block + share * share_blocks,
                              rest.first(std::min(share_bytes, rest.size()))))
                return {};
            return failure(ErrorKind::bad_data,
                           "{}: tensor '{}' has a value that is not finite, or is too large for {}", file,
                           formats::printable(tensor.name), layout.name);
        });
}

Result<void> check_target(const ModelFiles& files, const std::filesystem::path& target) {
    for (const formats::MappedFile& file : files.mappings) {
        if (std::error_code absent; std::filesystem::equivalent(file.name(), target, absent)) {
            return failure(ErrorKind::invalid_argument, "{}: this is the model being read; name another file to write",
                           target.string());
        }
    }
    return {};
}

}  // namespace

Result<QuantisedFile> quantise(
    const std::filesystem::path& source, const std::filesystem::path& target, const Recipe& recipe,
    const std::function<void(const formats::StoredTensor&, std::size_t, std::size_t)>& report) {
    const ModelFiles files = LW_TRY(open_model_files(source));
    LW_TRY(check_target(files, target));
    const Blueprint blueprint = LW_TRY(read_blueprint(files));
    const Checkpoint checkpoint = LW_TRY(assemble(blueprint, files.tensors, files.name));
    const auto* metadata = std::get_if<formats::GgufMetadata>(&files.settings);
    Draft draft = LW_TRY(metadata != nullptr ? draft_from_gguf(*metadata, files)
                                             : draft_from_checkpoint(*blueprint.family, checkpoint, source));
    draft.metadata["general.file_type"] = recipe.file_type;
    draft.metadata["general.quantization_version"] = layout_version;

    QuantisedFile summary;
    std::vector<formats::StoredTensor> tensors;
    std::vector<formats::ElementType> types;
    for (const DraftTensor& tensor : draft.tensors) {
        const formats::ElementType type =
            types.emplace_back(type_for(recipe, tensor, checkpoint.config.layers, !checkpoint.output));
        const formats::ElementLayout& layout = formats::layout_of(type);
        tensors.push_back({tensor.name, std::string(layout.name), type, tensor.shape});
        const std::uint64_t weights = formats::value_count(tensor.shape).value_or(0);
        summary.weights += weights;
        summary.bytes += weights / layout.block_values * layout.block_bytes;
        const formats::ElementType stored = tensor.stored_type.value_or(type);
        summary.was_quantised |=
            stored != type && layout.block_values > 1 && formats::layout_of(stored).block_values > 1;
    }
    LW_TRY(formats::write_gguf(
        target, draft.metadata, tensors,
        [&](std::size_t index, std::uint64_t first_block, std::span<std::byte> piece) -> Result<void> {
            if (first_block == 0) report(tensors[index], index, tensors.size());
            return fill_piece(draft.tensors[index], types[index], first_block, piece, files.name);
        }));
    return summary;
}

}  // namespace lanewise::llm
