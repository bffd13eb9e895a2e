#include "formats/gguf/gguf.hpp"

#include "formats/byte_reader.hpp"
#include "formats/gguf/tensor_types.hpp"
#include "formats/json_text.hpp"

namespace lanewise::formats {
namespace {

constexpr std::uint32_t max_dimensions = 4;
constexpr std::size_t max_name_bytes = 1024;

/// A tensor whose bytes are not yet located, since the data begins only after the last entry.
struct TensorEntry {
    StoredTensor tensor;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

Result<std::uint32_t> read_version(ByteReader& reader) {
    const auto version = LW_TRY(reader.read<std::uint32_t>("the version"));
    if (version == 2 || version == 3) return version;
    if (std::byteswap(version) == 2 || std::byteswap(version) == 3) {
        return failure(ErrorKind::unsupported, "{}: big-endian GGUF is not supported", reader.file());
    }
    return failure(ErrorKind::unsupported, "{}: GGUF version {} is not supported, only 2 and 3", reader.file(),
                   version);
}

Result<TensorEntry> read_tensor_entry(ByteReader& reader) {
    const std::string_view name = LW_TRY(read_gguf_string(reader, "a tensor's name"));
    if (name.size() > max_name_bytes) {
        return failure(ErrorKind::bad_data, "{}: corrupt: a tensor's name has {} bytes; the limit is {}", reader.file(),
                       name.size(), max_name_bytes);
    }
    const std::string what = text("tensor '{}'", printable(name));
    const auto rank = LW_TRY(reader.read<std::uint32_t>(what));
    if (rank > max_dimensions) {
        return failure(ErrorKind::bad_data, "{}: corrupt: {} claims {} dimensions; the limit is {}", reader.file(),
                       what, rank, max_dimensions);
    }
    TensorEntry entry{.tensor = {.name = std::string(name), .shape = std::vector<std::uint64_t>(rank)}};
    StoredTensor& tensor = entry.tensor;
    for (std::uint32_t axis = rank; axis > 0; --axis) tensor.shape[axis - 1] = LW_TRY(reader.read<std::uint64_t>(what));
    const auto type_id = LW_TRY(reader.read<std::uint32_t>(what));
    entry.offset = LW_TRY(reader.read<std::uint64_t>(what));

    const auto count = value_count(tensor.shape);
    if (!count) {
        return failure(ErrorKind::bad_data, "{}: corrupt: {} claims the absurd shape {}", reader.file(), what,
                       shape_text(tensor.shape));
    }
    const auto type = find_ggml_type(type_id);
    if (!type) {
        tensor.type_name = text("unknown ggml type {}", type_id);
        return entry;
    }
    const std::uint64_t row = rank > 0 ? tensor.shape.back() : 1;
    if (row % type->layout.block_values != 0) {
        return failure(ErrorKind::bad_data, "{}: corrupt: {} has rows of {} values, but {} comes in blocks of {}",
                       reader.file(), what, row, type->layout.name, type->layout.block_values);
    }
    tensor.type_name = type->layout.name;
    tensor.type = type->element_type;
    entry.size = *count / type->layout.block_values * type->layout.block_bytes;
    return entry;
}

Result<std::uint32_t> alignment_of(const Gguf& gguf) {
    if (!gguf.metadata.has("general.alignment")) return gguf_default_alignment;
    const std::uint32_t alignment = LW_TRY(gguf.metadata.unsigned_integer("general.alignment"));
    if (alignment == 0) return failure(ErrorKind::bad_data, "{}: corrupt: 'general.alignment' is 0", gguf.name());
    return alignment;
}

Result<void> read_tensors(ByteReader& reader, std::uint64_t count, Gguf& gguf) {
    if (count > max_tensors) {
        return failure(ErrorKind::bad_data, "{}: corrupt: the header claims {} tensors; the limit is {}", gguf.name(),
                       count, max_tensors);
    }
    std::vector<TensorEntry> entries;
    while (entries.size() < count) entries.push_back(LW_TRY(read_tensor_entry(reader)));
    // A file of metadata alone may end without the padding.
    if (entries.empty()) return {};

    const std::uint32_t alignment = LW_TRY(alignment_of(gguf));
    LW_TRY(reader.take((alignment - reader.position() % alignment) % alignment, "the padding before the tensors"));
    const auto data = gguf.files.front().bytes().subspan(reader.position());
    for (auto& [tensor, offset, size] : entries) {
        if (offset > data.size() || size > data.size() - offset) {
            return failure(
                ErrorKind::bad_data,
                "{}: truncated or corrupt: tensor '{}' needs {} bytes at offset {}, but the data has only {}",
                gguf.name(), printable(tensor.name), size, offset, data.size());
        }
        if (offset % alignment != 0) {
            return failure(ErrorKind::bad_data, "{}: corrupt: tensor '{}' is at offset {}, but the alignment is {}",
                           gguf.name(), printable(tensor.name), offset, alignment);
        }
        tensor.bytes = data.subspan(offset, size);
        gguf.tensors.push_back(std::move(tensor));
    }
    return {};
}

Result<Gguf> open_one_file(const std::filesystem::path& path) {
    const MappedFile file = LW_TRY(MappedFile::open(path));
    if (!file.characters().starts_with(gguf_magic)) {
        return failure(ErrorKind::bad_data, "{}: not a GGUF file: it does not begin with 'GGUF'", file.name());
    }
    ByteReader reader(file.bytes(), file.name());
    LW_TRY(reader.take(gguf_magic.size(), "the magic number"));
    Gguf gguf{.files = {file}};
    gguf.version = LW_TRY(read_version(reader));
    const auto tensor_count = LW_TRY(reader.read<std::uint64_t>("the number of tensors"));
    const auto key_count = LW_TRY(reader.read<std::uint64_t>("the number of metadata keys"));
    gguf.metadata = LW_TRY(GgufMetadata::read(reader, key_count));
    LW_TRY(read_tensors(reader, tensor_count, gguf));
    return gguf;
}

struct ShardPlace {
    std::uint32_t index = 0;
    std::uint32_t count = 1;

    bool operator==(const ShardPlace&) const = default;
    [[nodiscard]] std::string suffix() const { return text("-{:05}-of-{:05}.gguf", index + 1, count); }
};

Result<ShardPlace> place_of(const Gguf& gguf) {
    if (!gguf.metadata.has("split.count")) return ShardPlace{};
    const std::uint32_t count = LW_TRY(gguf.metadata.unsigned_integer("split.count"));
    // Merging shards leaves the key behind, with a count of 0.
    if (count <= 1) return ShardPlace{};
    const std::uint32_t index = LW_TRY(gguf.metadata.unsigned_integer("split.no"));
    if (index >= count) {
        return failure(ErrorKind::bad_data, "{}: corrupt: 'split.no' is {}, but 'split.count' is {}", gguf.name(),
                       index, count);
    }
    return ShardPlace{index, count};
}

Result<Gguf> open_shard(const std::string& stem, ShardPlace place) {
    const std::string name = stem + place.suffix();
    auto shard = open_one_file(name);
    if (!shard && shard.error().kind() == ErrorKind::not_found) {
        return failure(ErrorKind::not_found, "{}: shard {} of {} is missing; put all the shards in one folder", name,
                       place.index + 1, place.count);
    }
    if (shard && LW_TRY(place_of(*shard)) != place) {
        return failure(ErrorKind::bad_data, "{}: its header says that it is not shard {} of {}", name, place.index + 1,
                       place.count);
    }
    return shard;
}

Result<Gguf> open_all_shards(const std::string& name, ShardPlace named) {
    if (!name.ends_with(named.suffix())) {
        return failure(ErrorKind::bad_data, "{}: this is shard {} of {}; to find the others, its name must end in '{}'",
                       name, named.index + 1, named.count, named.suffix());
    }
    const std::string stem = name.substr(0, name.size() - named.suffix().size());
    Gguf whole = LW_TRY(open_shard(stem, {0, named.count}));
    for (std::uint32_t index = 1; index < named.count && whole.tensors.size() <= max_tensors; ++index) {
        const Gguf shard = LW_TRY(open_shard(stem, {index, named.count}));
        whole.tensors.insert(whole.tensors.end(), shard.tensors.begin(), shard.tensors.end());
        whole.files.push_back(shard.files.front());
    }
    if (whole.metadata.has("split.tensors.count")) {
        const std::uint32_t expected = LW_TRY(whole.metadata.unsigned_integer("split.tensors.count"));
        if (expected != whole.tensors.size()) {
            return failure(ErrorKind::bad_data, "{}: the shards hold {} tensors, but 'split.tensors.count' is {}",
                           whole.name(), whole.tensors.size(), expected);
        }
    }
    return whole;
}

}  // namespace

Result<Gguf> open_gguf(const std::filesystem::path& path) {
    Gguf gguf = LW_TRY(open_one_file(path));
    const ShardPlace place = LW_TRY(place_of(gguf));
    if (place.count > 1) gguf = LW_TRY(open_all_shards(path.string(), place));
    LW_TRY(check_distinct(gguf.tensors, gguf.name()));
    return gguf;
}

}  // namespace lanewise::formats
