#pragma once
// Builds glTF files from text and numbers, with none of the product's code.

#include <lanewise/scene.hpp>

#include "formats/file_bytes.hpp"

#include <cmath>
#include <string>
#include <vector>

namespace lanewise::test {

inline std::span<const std::byte> bytes_of(std::string_view characters) { return std::as_bytes(std::span(characters)); }

template <class T>
std::string packed_list(const std::vector<T>& values) {
    return characters_of(std::as_bytes(std::span(values)));
}

inline std::string replaced(std::string whole, std::string_view part, std::string_view replacement) {
    const std::size_t at = whole.find(part);
    if (at == whole.npos) FAIL("no " << part << " in " << whole);
    return whole.replace(at, part.size(), replacement);
}

/// JSON with ' for ", which reads better in a C++ string.
inline std::string requoted(std::string json) {
    for (char& letter : json) letter = letter == '\'' ? '"' : letter;
    return json;
}

template <glm::length_t Length>
bool near(glm::vec<Length, float> a, glm::vec<Length, float> b, float tolerance = 1e-5F) {
    return glm::length(a - b) <= tolerance;
}

template <class T>
std::vector<T> listed(const SharedArray<T>& array) {
    return {array.begin(), array.end()};
}

/// Views and accessors are numbered as they are added. Accessor 0 holds a triangle's positions.
class GltfFile {
public:
    GltfFile() { add<float>("VEC3", {0, 0, 0, 1, 0, 0, 0, 1, 0}); }

    std::string add_view(std::string_view bytes, const std::string& members = "") {
        const std::string range = "'buffer':0,'byteOffset':" + std::to_string(binary.size()) +
                                  ",'byteLength':" + std::to_string(bytes.size());
        binary.append(bytes).append(-bytes.size() % 4, '\0');
        views.push_back("{" + range + members + "}");
        return std::to_string(views.size() - 1);
    }

    std::string add_accessor(const std::string& members) {
        accessors.push_back("{" + members + "}");
        return std::to_string(accessors.size() - 1);
    }

    template <class T>
    std::string add(const std::string& type, const std::vector<T>& values, const std::string& members = "") {
        const int code = std::is_same_v<T, float> ? 5126
                         : sizeof(T) == 4         ? 5125
                                                  : 5118 + 2 * sizeof(T) + std::is_unsigned_v<T>;
        const std::size_t width = type == "SCALAR" ? 1 : type == "MAT4" ? 16 : type.back() - '0';
        return add_accessor("'bufferView':" + add_view(packed_list(values)) +
                            ",'componentType':" + std::to_string(code) + ",'type':'" + type +
                            "','count':" + std::to_string(values.size() / width) + members);
    }

    /// `members` go in the root object. `buffer` goes in the first buffer's.
    [[nodiscard]] std::string json(const std::string& members, const std::string& buffer = "") const {
        return requoted("{'asset':{'version':'2.0'},'buffers':[{'byteLength':" + std::to_string(binary.size()) +
                        buffer + "}],'bufferViews':" + array_of(views) + ",'accessors':" + array_of(accessors) + "," +
                        members + "}");
    }

    [[nodiscard]] std::string glb(const std::string& members) const {
        std::string text = json(members);
        text.append(-text.size() % 4, ' ');
        const auto size = [](std::size_t bytes) { return packed(static_cast<std::uint32_t>(bytes)); };
        return "glTF" + size(2) + size(28 + text.size() + binary.size()) + size(text.size()) + "JSON" + text +
               size(binary.size()) + std::string("BIN\0", 4) + binary;
    }

    [[nodiscard]] Result<Scene> load(const std::string& members, const SceneOptions& options = {}) const {
        return load_scene(bytes_of(glb(members)), "a.glb", std::nullopt, options);
    }

    static std::string array_of(const std::vector<std::string>& elements) {
        std::string array;
        for (const std::string& element : elements) array += (array.empty() ? "" : ",") + element;
        return "[" + array + "]";
    }

    std::string binary;
    std::vector<std::string> views;
    std::vector<std::string> accessors;
};

/// The member `meshes`, with one primitive on accessor 0.
inline std::string one_mesh(const std::string& attributes = "", const std::string& members = "") {
    return "'meshes':[{'primitives':[{'attributes':{'POSITION':0" + attributes + "}" + members + "}]}]";
}

/// The members for one material whose base colour is one image.
inline std::string one_texture(const std::string& image) {
    return "'materials':[{'pbrMetallicRoughness':{'baseColorTexture':{'index':0}}}],'textures':[{'source':0}],"
           "'images':[{" +
           image + "}]";
}

inline const Primitive& first_primitive(const Scene& scene) { return scene.meshes.at(0).primitives.at(0); }

/// An opaque image of one pixel, told apart by its red.
inline std::string one_pixel_png(std::uint8_t red) {
    return characters_of(must(encode_png({1, 1, PixelType::rgba8, {std::byte{red}, {}, {}, std::byte{255}}})));
}

}  // namespace lanewise::test
