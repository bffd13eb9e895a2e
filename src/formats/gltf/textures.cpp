#include "formats/gltf/textures.hpp"

#include "formats/gltf/data_uri.hpp"
#include "formats/json_text.hpp"

namespace lanewise::formats::gltf {
namespace {

using Filter = TextureSampling::Filter;
using Wrap = TextureSampling::Wrap;

Result<void> read_wrap(const Json& sampler, std::string_view key, Wrap& wrap) {
    switch (LW_TRY(sampler.get_or<std::uint32_t>(key, 10497))) {
        case 10497: wrap = Wrap::repeat; return {};
        case 33071: wrap = Wrap::clamp; return {};
        case 33648: wrap = Wrap::mirrored_repeat; return {};
        default: return sampler.find(key)->mismatch("10497, 33071 or 33648");
    }
}

/// In OpenGL's codes the lowest bit is the filter within an image, and the next, from 9984, that between mipmaps.
Result<void> read_filter(const Json& sampler, std::string_view key, Filter& filter, std::optional<Filter>& mipmap) {
    const auto code = LW_TRY(sampler.get_or<std::uint32_t>(key, 9987));
    const bool has_mipmaps = code >= 9984 && code <= 9987;
    if (!has_mipmaps && code != 9728 && code != 9729) return sampler.find(key)->mismatch("9728, 9729, or 9984 to 9987");
    filter = (code & 1) != 0 ? Filter::linear : Filter::nearest;
    mipmap = has_mipmaps ? std::optional((code & 2) != 0 ? Filter::linear : Filter::nearest) : std::nullopt;
    return {};
}

Result<TextureSampling> read_sampling(const Json& sampler) {
    TextureSampling sampling;
    std::optional<Filter> unused;
    LW_TRY(read_filter(sampler, "magFilter", sampling.magnify, unused));
    LW_TRY(read_filter(sampler, "minFilter", sampling.minify, sampling.mipmap));
    LW_TRY(read_wrap(sampler, "wrapS", sampling.wrap_u));
    LW_TRY(read_wrap(sampler, "wrapT", sampling.wrap_v));
    return sampling;
}

Result<void> read_uv_set(const Json& object, MaterialTexture& texture) {
    texture.uv_set = LW_TRY(object.get_or("texCoord", texture.uv_set));
    if (texture.uv_set < max_attribute_sets) return {};
    return object.find("texCoord")->mismatch(text("below the limit of {} sets", max_attribute_sets));
}

}  // namespace

Result<Textures> Textures::open(Document& document) {
    Textures textures(document);
    textures.texture_objects_ = LW_TRY(objects_at(document.root, "textures"));
    textures.image_objects_ = LW_TRY(objects_at(document.root, "images"));
    LW_TRY(document.read_list(document.root, "samplers", textures.samplers_, read_sampling));
    document.scene.images.resize(textures.image_objects_.size());
    return textures;
}

Result<std::optional<std::uint32_t>> Textures::open_image(std::uint32_t index) {
    const Json& image = image_objects_[index];
    SceneBuilder& builder = document_->builder;
    const std::optional<Json> uri = image.find("uri");
    if (!uri) {
        const BufferView view = LW_TRY(document_->buffers.view(LW_TRY(image.at("bufferView"))));
        return builder.add_image(index, view.bytes, image.place());
    }
    const Result<std::span<const std::byte>> fetched = document_->buffers.fetch(*uri);
    if (!fetched && fetched.error().kind() == ErrorKind::not_found) {
        builder.warn(text("{}; the texture is left out", fetched.error().message()));
        return std::nullopt;
    }
    const std::span<const std::byte> bytes = LW_TRY(fetched);
    const auto name = LW_TRY(uri->as<std::string_view>());
    return builder.add_image(index, bytes,
                             is_data_uri(name) ? image.place() : text("{} ({})", image.place(), printable(name)));
}

Result<std::optional<MaterialTexture>> Textures::resolve_texture(const Json& texture) {
    const auto sampler = LW_TRY(index_at(texture, "sampler", samplers_.size(), "samplers"));
    bool has_source = false;
    for (const std::optional<Json>& holder : {extension_of(texture, "EXT_texture_webp"), std::optional(texture)}) {
        if (!holder) continue;
        const auto source = LW_TRY(index_at(*holder, "source", image_objects_.size(), "images"));
        if (!source) continue;
        has_source = true;
        if (!images_.contains(*source)) images_.emplace(*source, LW_TRY(open_image(*source)));
        if (const std::optional<std::uint32_t> slot = images_[*source]) {
            return MaterialTexture{.image = *slot, .sampling = sampler ? samplers_[*sampler] : TextureSampling{}};
        }
    }
    if (!has_source)
        document_->builder.warn(text("{} has no image that can be read, and is left out", texture.place()));
    return std::nullopt;
}

Result<std::optional<MaterialTexture>> Textures::read(const Json& info) {
    const std::uint32_t index = LW_TRY(as_index(LW_TRY(info.at("index")), texture_objects_.size(), "textures"));
    if (!textures_.contains(index)) textures_.emplace(index, LW_TRY(resolve_texture(texture_objects_[index])));
    std::optional<MaterialTexture> texture = textures_[index];
    if (!texture) return std::nullopt;
    LW_TRY(read_uv_set(info, *texture));
    if (const std::optional<Json> transform = extension_of(info, "KHR_texture_transform")) {
        LW_TRY(read_uv_set(*transform, *texture));
        LW_TRY(read_field(*transform, "offset", texture->offset));
        LW_TRY(read_field(*transform, "rotation", texture->rotation));
        LW_TRY(read_field(*transform, "scale", texture->scale));
    }
    return texture;
}

}  // namespace lanewise::formats::gltf
