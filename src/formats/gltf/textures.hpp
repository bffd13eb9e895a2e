#pragma once
// Follows a material's texture to its sampler and its image. An image is opened only if a material uses it.

#include "formats/gltf/document.hpp"

namespace lanewise::formats::gltf {

/// The most UV sets, and the most joint sets, that a primitive keeps.
constexpr std::uint32_t max_attribute_sets = 8;

class Textures {
public:
    static Result<Textures> open(Document& document);

    /// Reads a `textureInfo`. Nothing, with a warning, if its image is missing or of an unknown format.
    Result<std::optional<MaterialTexture>> read(const Json& info);

private:
    explicit Textures(Document& document) : document_(&document) {}
    Result<std::optional<MaterialTexture>> resolve_texture(const Json& texture);
    /// Its slot in Scene::images.
    Result<std::optional<std::uint32_t>> open_image(std::uint32_t index);

    Document* document_;
    std::vector<Json> texture_objects_;
    std::vector<Json> image_objects_;
    std::vector<TextureSampling> samplers_;
    std::map<std::uint32_t, std::optional<MaterialTexture>> textures_;
    std::map<std::uint32_t, std::optional<std::uint32_t>> images_;
};

}  // namespace lanewise::formats::gltf
