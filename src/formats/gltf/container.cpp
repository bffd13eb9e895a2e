#include "formats/gltf/container.hpp"

#include "formats/byte_reader.hpp"

namespace lanewise::formats::gltf {
namespace {

constexpr std::string_view glb_magic = "glTF";
constexpr std::uint32_t json_chunk = 0x4E4F'534A;
constexpr std::uint32_t binary_chunk = 0x004E'4942;

std::string_view characters_in(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

Result<Container> open_glb(std::span<const std::byte> bytes, std::string_view file) {
    ByteReader header(bytes, file);
    LW_TRY(header.take(glb_magic.size(), "the GLB header"));
    const auto version = LW_TRY(header.read<std::uint32_t>("the GLB header"));
    if (version != 2) {
        return failure(ErrorKind::unsupported, "{}: is GLB version {}; only 2 is read, so convert it", file, version);
    }
    const auto length = LW_TRY(header.read<std::uint32_t>("the GLB header"));
    if (length > bytes.size()) {
        return failure(ErrorKind::bad_data, "{}: truncated: its GLB header declares {} bytes, but there are {}", file,
                       length, bytes.size());
    }

    ByteReader chunks(bytes.first(length), file);
    LW_TRY(chunks.take(header.position(), "the GLB header"));
    const auto json_size = LW_TRY(chunks.read<std::uint32_t>("the JSON chunk's header"));
    if (LW_TRY(chunks.read<std::uint32_t>("the JSON chunk's header")) != json_chunk) {
        return failure(ErrorKind::bad_data, "{}: corrupt: its first chunk is not JSON", file);
    }
    const std::string_view json = characters_in(LW_TRY(chunks.take(json_size, "the JSON chunk")));
    // Some writers pad it with zeros, not spaces.
    Container container{.is_glb = true, .json = json.substr(0, json.find_last_not_of('\0') + 1)};
    while (!container.binary && chunks.remaining() >= 8) {
        const auto size = LW_TRY(chunks.read<std::uint32_t>("a chunk's header"));
        const bool binary = LW_TRY(chunks.read<std::uint32_t>("a chunk's header")) == binary_chunk;
        const std::span<const std::byte> data = LW_TRY(chunks.take(size, binary ? "the BIN chunk" : "a chunk"));
        if (binary) container.binary = data;
    }
    return container;
}

}  // namespace

bool resembles_gltf(std::string_view contents) {
    using namespace std::string_view_literals;
    // UTF-16 is taken so as to be refused by name.
    if (contents.starts_with(glb_magic) || contents.starts_with("\xFF\xFE{\0"sv) ||
        contents.starts_with("\xFE\xFF\0{"sv)) {
        return true;
    }
    if (contents.starts_with("\xEF\xBB\xBF")) contents.remove_prefix(3);
    const std::size_t first = contents.find_first_not_of(" \t\r\n");
    return first != contents.npos && contents[first] == '{';
}

Result<Container> open_container(std::span<const std::byte> bytes, std::string_view file) {
    if (characters_in(bytes).starts_with(glb_magic)) return open_glb(bytes, file);
    return Container{.json = characters_in(bytes)};
}

}  // namespace lanewise::formats::gltf
