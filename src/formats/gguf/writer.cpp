#include "formats/gguf/writer.hpp"

#include "formats/atomic_file.hpp"
#include "formats/gguf/gguf.hpp"
#include "formats/gguf/tensor_types.hpp"
#include "formats/json_text.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise::formats {
namespace {

template <class T>
void append(std::string& header, const T& value) {
    if constexpr (std::is_same_v<T, std::string>) {
        append(header, std::uint64_t{value.size()});
        header += value;
    } else if constexpr (std::is_same_v<T, GgufArray>) {
        append(header, static_cast<GgufType>(value.elements.index()));
        const auto append_all = [&]<class Element>(const std::vector<Element>& elements) {
            append(header, std::uint64_t{elements.size()});
            for (const auto& element : elements) append<Element>(header, element);
        };
        std::visit(append_all, value.elements);
    } else {
        header.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
}

std::uint64_t padding_after(std::uint64_t size, std::uint32_t alignment) {
    return (alignment - size % alignment) % alignment;
}

Result<std::uint32_t> alignment_of(const GgufValues& metadata, const std::string& file) {
    const auto found = metadata.find("general.alignment");
    if (found == metadata.end()) return gguf_default_alignment;
    const auto* alignment = std::get_if<std::uint32_t>(&found->second);
    if (alignment == nullptr || *alignment == 0 || *alignment % 8 != 0) {
        return failure(ErrorKind::invalid_argument, "{}: 'general.alignment' must be a multiple of 8", file);
    }
    return *alignment;
}

Result<std::uint64_t> count_blocks(const StoredTensor& tensor, const std::string& file) {
    const auto values = value_count(tensor.shape);
    if (!tensor.type || !values || tensor.shape.empty() || tensor.shape.size() > 4 ||
        tensor.shape.back() % layout_of(*tensor.type).block_values != 0) {
        return failure(ErrorKind::invalid_argument, "{}: tensor '{}' of shape {} cannot be stored as {}", file,
                       printable(tensor.name), shape_text(tensor.shape), printable(tensor.type_name));
    }
    return *values / layout_of(*tensor.type).block_values;
}

Result<std::string> make_header(const GgufValues& metadata, std::span<const StoredTensor> tensors,
                                std::uint32_t alignment, const std::string& file) {
    std::string header(gguf_magic);
    append(header, std::uint32_t{3});
    append(header, std::uint64_t{tensors.size()});
    append(header, std::uint64_t{metadata.size()});
    for (const auto& [key, value] : metadata) {
        append(header, key);
        append(header, static_cast<GgufType>(value.index()));
        std::visit([&](const auto& held) { append(header, held); }, value);
    }
    std::uint64_t offset = 0;
    for (const StoredTensor& tensor : tensors) {
        const std::uint64_t blocks = LW_TRY(count_blocks(tensor, file));
        append(header, tensor.name);
        append(header, static_cast<std::uint32_t>(tensor.shape.size()));
        for (std::size_t axis = tensor.shape.size(); axis > 0; --axis) append(header, tensor.shape[axis - 1]);
        append(header, ggml_id(*tensor.type));
        append(header, offset);
        offset += blocks * layout_of(*tensor.type).block_bytes;
        offset += padding_after(offset, alignment);
    }
    header.append(padding_after(header.size(), alignment), '\0');
    return header;
}

}  // namespace

Result<void> write_gguf(const std::filesystem::path& path, const GgufValues& metadata,
                        std::span<const StoredTensor> tensors, const GgufPieceSource& source) {
    const std::string name = path.string();
    const std::uint32_t alignment = LW_TRY(alignment_of(metadata, name));
    const std::string header = LW_TRY(make_header(metadata, tensors, alignment, name));
    AtomicFile file = LW_TRY(AtomicFile::create(path));
    LW_TRY(file.write(std::as_bytes(std::span(header))));

    std::vector<std::byte> piece;
    for (std::size_t index = 0; index < tensors.size(); ++index) {
        const std::uint64_t blocks = LW_TRY(count_blocks(tensors[index], name));
        const std::uint64_t block_bytes = layout_of(*tensors[index].type).block_bytes;
        for (std::uint64_t first = 0; first < blocks; first += gguf_piece_blocks) {
            piece.resize(std::min(gguf_piece_blocks, blocks - first) * block_bytes);
            LW_TRY(source(index, first, piece));
            LW_TRY(file.write(piece));
        }
        piece.assign(padding_after(blocks * block_bytes, alignment), std::byte{0});
        LW_TRY(file.write(piece));
    }
    return file.commit();
}

}  // namespace lanewise::formats
