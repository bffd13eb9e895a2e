#include "formats/safetensors/safetensors.hpp"

#include "formats/byte_reader.hpp"
#include "formats/json.hpp"
#include "formats/json_text.hpp"
#include "formats/model_format.hpp"

#include <algorithm>
#include <array>

namespace lanewise::formats {
namespace {

constexpr std::size_t max_safetensors_dimensions = 8;

struct DataType {
    std::string_view name;
    std::uint64_t bytes;
    std::optional<ElementType> element_type;
};

constexpr auto data_types = std::to_array<DataType>({
    {"F32", 4, ElementType::f32},
    {"F16", 2, ElementType::f16},
    {"BF16", 2, ElementType::bf16},
    {"F64", 8},
    {"F8_E4M3", 1},
    {"F8_E5M2", 1},
    {"BOOL", 1},
    {"U8", 1},
    {"I8", 1},
    {"U16", 2},
    {"I16", 2},
    {"U32", 4},
    {"I32", 4},
    {"U64", 8},
    {"I64", 8},
});

Result<std::vector<std::uint64_t>> read_sizes(const Json& entry, std::string_view key, std::size_t least,
                                              std::size_t most) {
    const Json list = LW_TRY(entry.at(key));
    const std::vector<Json> elements = LW_TRY(list.elements());
    if (elements.size() < least || elements.size() > most) {
        return failure(ErrorKind::bad_data, "{} of {} numbers, but should have {}{}", list.statement(), elements.size(),
                       least < most ? "at most " : "", most);
    }
    std::vector<std::uint64_t> sizes;
    sizes.reserve(elements.size());
    for (const Json& element : elements) sizes.push_back(LW_TRY(element.as<std::uint64_t>()));
    return sizes;
}

Result<StoredTensor> read_tensor(const Json& entry, std::span<const std::byte> data) {
    StoredTensor tensor{.name = std::string(entry.key())};
    tensor.type_name = LW_TRY(entry.get<std::string_view>("dtype"));
    tensor.shape = LW_TRY(read_sizes(entry, "shape", 0, max_safetensors_dimensions));
    const auto offsets = LW_TRY(read_sizes(entry, "data_offsets", 2, 2));
    if (offsets[0] > offsets[1] || offsets[1] > data.size()) {
        return failure(ErrorKind::bad_data,
                       "{}: truncated or corrupt: tensor '{}' runs from byte {} to {}, but the data has only {}",
                       entry.file(), printable(tensor.name), offsets[0], offsets[1], data.size());
    }
    tensor.bytes = data.subspan(offsets[0], offsets[1] - offsets[0]);

    const auto count = value_count(tensor.shape);
    const auto type = std::ranges::find(data_types, tensor.type_name, &DataType::name);
    if (!count || (type != data_types.end() && *count * type->bytes != tensor.bytes.size())) {
        return failure(ErrorKind::bad_data, "{}: corrupt: tensor '{}' claims the shape {} of {}, but has {} bytes",
                       entry.file(), printable(tensor.name), shape_text(tensor.shape), printable(tensor.type_name),
                       tensor.bytes.size());
    }
    if (type != data_types.end()) tensor.type = type->element_type;
    return tensor;
}

Result<std::vector<Json>> read_weight_map(const std::filesystem::path& index) {
    return LW_TRY(LW_TRY(Json::read(index)).at("weight_map")).members();
}

Result<std::set<std::string>> shards_in(std::span<const Json> weight_map) {
    std::set<std::string> shards;
    for (const Json& entry : weight_map) {
        const auto name = LW_TRY(entry.as<std::string_view>());
        if (name.empty() || name == "." || name == ".." || printable(name) != name ||
            std::filesystem::path(name).has_parent_path()) {
            return failure(ErrorKind::bad_data, "{}, but should be the name of a file in the same folder",
                           entry.statement());
        }
        shards.emplace(name);
    }
    return shards;
}

}  // namespace

Result<Safetensors> open_safetensors(const std::filesystem::path& path) {
    const MappedFile file = LW_TRY(MappedFile::open(path));
    if (LW_TRY(recognise_model_format(file)) != ModelFormat::safetensors) {
        return failure(ErrorKind::bad_data, "{}: holds a model in another format, not safetensors", file.name());
    }
    ByteReader reader(file.bytes(), file.name());
    const auto header_size = LW_TRY(reader.read<std::uint64_t>("the length of the header"));
    LW_TRY(reader.take(header_size, "the header"));
    const Json header = LW_TRY(Json::parse(file.characters().substr(sizeof header_size, header_size), file.name()));

    Safetensors opened{.files = {file}};
    const std::vector<Json> entries = LW_TRY(header.members());
    for (const Json& entry : entries) {
        if (entry.key() != "__metadata__") {
            opened.tensors.push_back(LW_TRY(read_tensor(entry, file.bytes().subspan(reader.position()))));
            continue;
        }
        for (const Json& pair : entry.members().value_or(std::vector<Json>())) {
            if (const auto value = pair.as<std::string_view>()) opened.metadata[std::string(pair.key())] = *value;
        }
    }
    LW_TRY(check_distinct(opened.tensors, file.name()));
    return opened;
}

Result<std::set<std::string>> safetensors_shards(const std::filesystem::path& index) {
    return shards_in(LW_TRY(read_weight_map(index)));
}

Result<Safetensors> open_sharded_safetensors(const std::filesystem::path& index) {
    const std::vector<Json> weight_map = LW_TRY(read_weight_map(index));
    const std::set<std::string> shards = LW_TRY(shards_in(weight_map));
    Safetensors whole;
    for (const std::string& name : shards) {
        const std::filesystem::path path = index.parent_path() / name;
        auto opened = open_safetensors(path);
        if (!opened && opened.error().kind() == ErrorKind::not_found) {
            return failure(ErrorKind::not_found, "{}: this shard is missing; {} lists it", path.string(),
                           index.filename().string());
        }
        const Safetensors shard = LW_TRY(std::move(opened));
        whole.tensors.insert(whole.tensors.end(), shard.tensors.begin(), shard.tensors.end());
        whole.files.push_back(shard.files.front());
        if (whole.tensors.size() > max_tensors) break;
    }
    LW_TRY(check_distinct(whole.tensors, index.string()));

    std::set<std::string_view> present;
    for (const StoredTensor& tensor : whole.tensors) present.insert(tensor.name);
    for (const Json& entry : weight_map) {
        if (!present.contains(entry.key())) {
            return failure(ErrorKind::bad_data, "{}, but no shard holds that tensor", entry.statement());
        }
    }
    return whole;
}

}  // namespace lanewise::formats
