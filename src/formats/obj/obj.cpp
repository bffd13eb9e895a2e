// Reads Wavefront OBJ in two passes, since a face may name a vertex that comes after it.

#include "formats/obj/elements.hpp"
#include "formats/obj/statements.hpp"
#include "formats/scene/scene_format.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <array>
#include <tuple>

namespace lanewise::formats::obj {
namespace {

bool resembles_obj(std::string_view contents) {
    constexpr auto keywords =
        std::to_array<std::string_view>({"f", "g", "mtllib", "o", "s", "usemtl", "v", "vn", "vt"});
    Statements line(contents.substr(0, 1 << 20), "");
    return line.next() && std::ranges::contains(keywords, line.keyword);
}

Result<void> read_position(const Statements& line, Attributes& attributes) {
    std::array<float, 7> values{0, 0, 0, 1, 1, 1, 1};
    const std::size_t count = LW_TRY(line.read_numbers(values, 3));
    if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
        return line.refuse("a value is not finite");
    }
    attributes.positions.emplace_back(values[0], values[1], values[2]);
    // A fourth number alone is a weight, for curves.
    if (count >= 6) {
        attributes.colours.resize(attributes.positions.size(), Vector4(1));
        attributes.colours.back() = {values[3], values[4], values[5], values[6]};
    }
    return {};
}

/// Tools print NaN for the normal or the UV of a face with no area, so that is no error.
Result<Vector3> read_direction(const Statements& line, std::size_t least) {
    std::array<float, 3> values{};
    std::ignore = LW_TRY(line.read_numbers(values, least));
    return std::isfinite(values[0] + values[1] + values[2]) ? Vector3(values[0], values[1], values[2]) : Vector3(0);
}

Result<void> read_attribute(const Statements& line, Attributes& attributes, Budget& budget) {
    if (line.keyword == "v") {
        LW_TRY(read_position(line, attributes));
    } else if (line.keyword == "vt") {
        const Vector3 uv = LW_TRY(read_direction(line, 1));
        attributes.uvs.emplace_back(uv.x, 1 - uv.y);
    } else if (line.keyword == "vn") {
        attributes.normals.push_back(LW_TRY(read_direction(line, 3)));
    } else {
        return {};
    }
    return budget.spend(1, sizeof(Vector3), line);
}

/// The text is several times the size of its geometry, so what has been read does not stay in memory.
template <class Read>
Result<void> read_each(Statements& line, const SceneBuilder& builder, const Read& read) {
    constexpr std::size_t most_resident = 8 << 20;
    for (std::size_t last_release = line.bytes_left(); line.next();) {
        LW_TRY(read());
        if (last_release - line.bytes_left() < most_resident) continue;
        if (builder.source != nullptr) builder.source->release_pages();
        last_release = line.bytes_left();
    }
    return {};
}

Result<void> read_obj(std::span<const std::byte> bytes, SceneBuilder& builder) {
    const std::string_view contents(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    builder.scene.format = "OBJ";
    Attributes attributes;
    Statements line(contents, builder.file);
    LW_TRY(read_each(line, builder, [&] { return read_attribute(line, attributes, builder.budget); }));

    Elements elements(std::move(attributes), builder, bytes.size());
    line = Statements(contents, builder.file);
    LW_TRY(read_each(line, builder, [&] { return elements.read(line); }));
    return std::move(elements).finish(line);
}

}  // namespace
}  // namespace lanewise::formats::obj

namespace lanewise::formats {

const SceneFormat obj_format{obj::resembles_obj, obj::read_obj};

}  // namespace lanewise::formats
