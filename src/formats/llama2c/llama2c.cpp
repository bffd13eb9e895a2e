#include "formats/llama2c/llama2c.hpp"

#include "formats/byte_reader.hpp"

#include <array>
#include <cstdlib>

namespace lanewise::formats {
namespace {

constexpr std::string_view magic = "24ka";
constexpr std::size_t version_1_header_bytes = 256;

struct Field {
    std::string_view name;
    std::uint32_t Llama2cHeader::* member;
    std::int64_t largest;

    /// Version 0 negates the vocabulary's size to say that the classifier has weights of its own.
    [[nodiscard]] bool allows(std::int64_t value) const {
        const std::int64_t size = member == &Llama2cHeader::vocabulary ? std::abs(value) : value;
        return size >= 1 && size <= largest;
    }
};

/// In the order of the file. The limits keep every size in bytes far from overflow.
constexpr auto fields = std::to_array<Field>({
    {"width", &Llama2cHeader::width, 1 << 20},
    {"feed-forward width", &Llama2cHeader::hidden, 1 << 20},
    {"number of layers", &Llama2cHeader::layers, 1 << 12},
    {"number of heads", &Llama2cHeader::heads, 1 << 12},
    {"number of key-value heads", &Llama2cHeader::kv_heads, 1 << 12},
    {"vocabulary size", &Llama2cHeader::vocabulary, 1 << 24},
    {"context length", &Llama2cHeader::context, 1 << 24},
});

Result<Llama2cHeader> read_header(ByteReader& reader, bool has_magic) {
    Llama2cHeader header{.shares_classifier = true};
    if (has_magic) {
        LW_TRY(reader.take(magic.size(), "the header"));
        header.version = LW_TRY(reader.read<std::uint32_t>("the header"));
        if (header.version != 1) {
            return failure(ErrorKind::unsupported,
                           "{}: llama2.c version {} is not supported; export it as version 0 or 1", reader.file(),
                           header.version);
        }
    }
    for (const Field& field : fields) {
        const std::int64_t value = LW_TRY(reader.read<std::int32_t>("the header"));
        if (!field.allows(value)) {
            return failure(ErrorKind::bad_data, "{}: corrupt llama2.c header: the {} is {}, but should be from 1 to {}",
                           reader.file(), field.name, value, field.largest);
        }
        if (value < 0) header.shares_classifier = false;
        header.*field.member = static_cast<std::uint32_t>(std::abs(value));
    }
    if (has_magic) {
        header.shares_classifier = LW_TRY(reader.read<std::uint8_t>("the header")) != 0;
        LW_TRY(reader.take(version_1_header_bytes - reader.position(), "the header"));
    }
    if (header.width % header.heads != 0 || header.kv_heads > header.heads) {
        return failure(ErrorKind::bad_data,
                       "{}: corrupt llama2.c header: {} heads do not fit a width of {} and {} key-value heads",
                       reader.file(), header.heads, header.width, header.kv_heads);
    }
    return header;
}

/// One tensor, or the same tensor of every layer, one after another.
struct Section {
    std::string_view name;  ///< Empty for what is skipped.
    std::vector<std::uint64_t> shape;
    bool per_layer = false;

    [[nodiscard]] std::uint64_t tensor_bytes() const { return *value_count(shape) * sizeof(float); }
};

std::vector<Section> sections_of(const Llama2cHeader& header) {
    const std::uint64_t width = header.width;
    const std::uint64_t head_size = width / header.heads;
    const Section embedding{"token_embd", {header.vocabulary, width}};
    const Section attention_norm{"attn_norm", {width}, true};
    const Section query{"attn_q", {width, width}, true};
    const Section key{"attn_k", {head_size * header.kv_heads, width}, true};
    const Section value{"attn_v", key.shape, true};
    const Section attention_output{"attn_output", {width, width}, true};
    const Section feed_forward_norm{"ffn_norm", {width}, true};
    const Section gate{"ffn_gate", {header.hidden, width}, true};
    const Section down{"ffn_down", {width, header.hidden}, true};
    const Section up{"ffn_up", gate.shape, true};
    const Section output_norm{"output_norm", {width}};
    const Section rope_tables{"", {header.context, head_size}};

    std::vector<Section> sections;
    if (header.version == 0) {
        sections = {embedding,         attention_norm, query, key, value,       attention_output,
                    feed_forward_norm, gate,           down,  up,  output_norm, rope_tables};
    } else {
        sections = {attention_norm, feed_forward_norm, output_norm, embedding, query, key,
                    value,          attention_output,  gate,        down,      up};
    }
    if (!header.shares_classifier) sections.push_back({"output", embedding.shape});
    return sections;
}

}  // namespace

bool resembles_llama2c(const MappedFile& file) {
    if (file.characters().starts_with(magic)) return true;
    if (file.bytes().size() < fields.size() * sizeof(std::int32_t)) return false;
    std::size_t plausible = 0;
    for (std::size_t index = 0; index < fields.size(); ++index) {
        if (fields[index].allows(load<std::int32_t>(&file.bytes()[index * sizeof(std::int32_t)]))) ++plausible;
    }
    return plausible + 2 >= fields.size();
}

Result<Llama2c> read_llama2c(const MappedFile& file) {
    ByteReader reader(file.bytes(), file.name());
    const Llama2cHeader header = LW_TRY(read_header(reader, file.characters().starts_with(magic)));
    const std::vector<Section> sections = sections_of(header);

    std::uint64_t expected = reader.position();
    for (const Section& section : sections)
        expected += section.tensor_bytes() * (section.per_layer ? header.layers : 1);
    if (expected != file.bytes().size()) {
        return failure(ErrorKind::bad_data, "{}: {}: its llama2.c header implies {} bytes, but the file has {}",
                       file.name(), expected > file.bytes().size() ? "truncated or corrupt" : "corrupt", expected,
                       file.bytes().size());
    }

    Llama2c model{.header = header};
    for (const Section& section : sections) {
        for (std::uint32_t layer = 0; layer < (section.per_layer ? header.layers : 1); ++layer) {
            const auto bytes = LW_TRY(reader.take(section.tensor_bytes(), section.name));
            if (section.name.empty()) continue;
            const std::string prefix = section.per_layer ? text("blk.{}.", layer) : "";
            model.tensors.push_back(
                {text("{}{}.weight", prefix, section.name), "F32", ElementType::f32, section.shape, bytes});
        }
    }
    return model;
}

}  // namespace lanewise::formats
