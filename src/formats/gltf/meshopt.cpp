#include "formats/gltf/meshopt.hpp"

#include "formats/gltf/fields.hpp"
#include "message/message.hpp"

#include <meshoptimizer.h>

namespace lanewise::formats::gltf {
namespace {

enum class MeshoptMode : std::uint8_t { attributes, triangles, indices };
enum class MeshoptFilter : std::uint8_t { none, octahedral, quaternion, exponential, colour };

// Builds for other platforms have an earlier release.
#if MESHOPTIMIZER_VERSION >= 250
constexpr bool decodes_version_1 = true;
constexpr auto decode_colours = meshopt_decodeFilterColor;
#else
constexpr bool decodes_version_1 = false;
void decode_colours(void* /*bytes*/, std::size_t /*count*/, std::size_t /*stride*/) {}
#endif

/// The library only asserts these.
bool stride_suits(std::uint32_t stride, MeshoptMode mode, MeshoptFilter filter) {
    if (mode != MeshoptMode::attributes) return filter == MeshoptFilter::none && (stride == 2 || stride == 4);
    if (filter == MeshoptFilter::quaternion) return stride == 8;
    if (filter == MeshoptFilter::octahedral || filter == MeshoptFilter::colour) return stride == 4 || stride == 8;
    return stride > 0 && stride <= 256 && stride % 4 == 0;
}

}  // namespace

Result<std::vector<std::byte>> decode_meshopt(const Json& extension, std::span<const std::byte> compressed,
                                              Budget& budget) {
    const auto count = LW_TRY(extension.get<std::uint32_t>("count"));
    const auto stride = LW_TRY(extension.get<std::uint32_t>("byteStride"));
    const Json mode_name = LW_TRY(extension.at("mode"));
    const auto mode = static_cast<MeshoptMode>(LW_TRY(as_choice(mode_name, {"ATTRIBUTES", "TRIANGLES", "INDICES"})));
    auto filter = MeshoptFilter::none;
    if (const std::optional<Json> name = extension.find("filter")) {
        filter = static_cast<MeshoptFilter>(
            LW_TRY(as_choice(*name, {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"})));
    }
    if (!stride_suits(stride, mode, filter) || count == 0 || (mode == MeshoptMode::triangles && count % 3 != 0)) {
        return failure(ErrorKind::bad_data, "{} has a count of {} and a stride of {}, which its mode or filter forbids",
                       extension.place(), count, stride);
    }

    constexpr std::byte version_1_header{0xA1};
    const bool is_version_1 =
        mode == MeshoptMode::attributes && !compressed.empty() && compressed[0] == version_1_header;
    if (!decodes_version_1 && (is_version_1 || filter == MeshoptFilter::colour)) {
        return failure(ErrorKind::unsupported,
                       "{} needs a later meshoptimizer than this build has; compress it as EXT_meshopt_compression",
                       extension.place());
    }

    LW_TRY(budget.spend(count, stride, extension));
    std::vector<std::byte> bytes(std::size_t{count} * stride);
    int (*decode)(void*, std::size_t, std::size_t, const unsigned char*, std::size_t) = meshopt_decodeVertexBuffer;
    if (mode == MeshoptMode::triangles) decode = meshopt_decodeIndexBuffer;
    if (mode == MeshoptMode::indices) decode = meshopt_decodeIndexSequence;
    const auto* source = reinterpret_cast<const unsigned char*>(compressed.data());
    if (decode(bytes.data(), count, stride, source, compressed.size()) != 0) {
        return failure(ErrorKind::bad_data, "{} is truncated or corrupt: its {} bytes do not decode to {} elements",
                       extension.place(), compressed.size(), count);
    }
    switch (filter) {
        case MeshoptFilter::none: break;
        case MeshoptFilter::octahedral: meshopt_decodeFilterOct(bytes.data(), count, stride); break;
        case MeshoptFilter::quaternion: meshopt_decodeFilterQuat(bytes.data(), count, stride); break;
        case MeshoptFilter::exponential: meshopt_decodeFilterExp(bytes.data(), count, stride); break;
        case MeshoptFilter::colour: decode_colours(bytes.data(), count, stride); break;
    }
    return bytes;
}

}  // namespace lanewise::formats::gltf
