// Turns MTL's Phong materials into metallic-roughness ones. Where the two differ, it inverts what Blender writes.

#include "formats/obj/materials.hpp"

#include "formats/json_text.hpp"
#include "formats/obj/file_search.hpp"
#include "formats/obj/grey_maps.hpp"
#include "formats/obj/mtl.hpp"
#include "formats/obj/texture_statement.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <set>

namespace lanewise::formats::obj {
namespace {

using OptionalTexture = std::optional<MaterialTexture>;

/// Textures whose use depends on their pixels.
struct GreyMaps {
    OptionalTexture opacity;
    OptionalTexture roughness;
    OptionalTexture metallic;
};

float opacity_of(const MtlEntry& entry, SceneBuilder& builder) {
    if (const auto d = entry.numbers.find("d"); d != entry.numbers.end()) return d->second.x;
    const auto transparency = entry.numbers.find("tr");
    if (transparency == entry.numbers.end()) return 1;
    if (transparency->second.x != 1) return 1 - transparency->second.x;
    builder.warn(text("{}: this material has \"Tr 1\" and no \"d\", and is taken to be opaque", entry.place));
    return 1;
}

Material factors_of(const MtlEntry& entry, SceneBuilder& builder) {
    const auto colour = [&](const char* keyword, float otherwise) {
        const auto found = entry.numbers.find(keyword);
        return found != entry.numbers.end() ? glm::max(found->second, 0.F) : Vector3(otherwise);
    };
    const auto fraction = [&](const char* keyword, float otherwise) {
        return std::min(colour(keyword, otherwise).x, 1.F);
    };
    const auto brightest = [](Vector3 of) { return std::max({of.r, of.g, of.b}); };
    const float opacity = std::clamp(opacity_of(entry, builder), 0.F, 1.F);
    const float glow = std::max(brightest(colour("ke", 0)), 1.F);
    return {
        .base_colour = Vector4(glm::min(colour("kd", 0.8F), 1.F), opacity),
        .metallic = fraction("pm", 0),
        .roughness = fraction("pr", 1 - std::sqrt(std::min(colour("ns", 0).x / 1000, 1.F))),
        .emissive = colour("ke", 0) / glow,
        .emissive_strength = glow,
        .alpha_mode = opacity < 1 ? AlphaMode::blend : AlphaMode::opaque,
        // OBJ does not say which side is the front, and many files wind their faces either way.
        .double_sided = true,
        // Many tools write 1, or 0, for a material that has no index of refraction.
        .ior = colour("ni", 0).x > 1 ? colour("ni", 0).x : 1.5F,
        .specular = colour("illum", 2).x < 2 ? 0 : std::min(2 * brightest(colour("ks", 0.5F)), 1.F),
        .clearcoat = fraction("pc", 0),
        .clearcoat_roughness = fraction("pcr", 0),
        .sheen_colour = Vector3(fraction("ps", 0)),
        .sheen_roughness = 0.5F,
    };
}

class MaterialReader {
public:
    explicit MaterialReader(SceneBuilder& builder) : builder_(builder), search_(builder.files) {}

    /// The words are one file whose name has spaces, or else several files.
    Result<void> open_library(const Mention& mention) {
        const Result<FoundFile> whole = search_.find("", mention.words);
        if (whole) return read_library(*whole);
        std::string_view words = without_comment(mention.words);
        if (const Result<FoundFile> bare = search_.find("", words)) return read_library(*bare);
        const bool is_list = lowered(words).find(".mtl") + 4 < words.size() && lowered(words).contains(".mtl");
        if (!is_list) warn_of_library(mention, whole.error());
        for (std::string_view word; is_list && !(word = take_word(words)).empty();) {
            const Result<FoundFile> one = search_.find("", word);
            if (one) LW_TRY(read_library(*one));
            if (!one) warn_of_library(mention, one.error());
        }
        return {};
    }

    Result<void> add(const Mention& use) {
        const MtlEntry* entry = find_entry(use.words);
        if (entry == nullptr && !use.words.empty() && !lacks_library_) {
            builder_.warn(
                text("{}: no MTL file defines \"{}\", so it gets a default material", use.place, printable(use.words)));
        }
        Material material = factors_of(entry != nullptr ? *entry : MtlEntry{}, builder_);
        material.name = use.words;
        GreyMaps& grey = grey_maps_.emplace_back();
        if (entry != nullptr) LW_TRY(add_textures(*entry, material, grey));
        builder_.scene.materials.push_back(std::move(material));
        return {};
    }

    Result<void> finish() {
        LW_TRY(builder_.decode_images());
        for (std::size_t index = 0; index < grey_maps_.size(); ++index) {
            LW_TRY(apply(grey_maps_[index], builder_.scene.materials[index]));
        }
        return {};
    }

private:
    void warn_of_library(const Mention& mention, const Error& error) {
        builder_.warn(text("{}: {}; its materials get a default", mention.place, error.message()));
        lacks_library_ = true;
    }

    Result<void> read_library(const FoundFile& found) {
        if (!libraries_.insert(found.file.name()).second) return {};
        LW_TRY(read_mtl(found.file, found.folder, builder_, entries_));
        return {};
    }

    /// Either file may have a comment after the name.
    const MtlEntry* find_entry(std::string_view name) {
        if (const auto exact = entries_.find(name); exact != entries_.end()) return &exact->second;
        if (bare_entries_.empty()) {
            for (const auto& [written, entry] : entries_) bare_entries_.emplace(without_comment(written), &entry);
        }
        const auto bare = bare_entries_.find(without_comment(name));
        return bare != bare_entries_.end() ? bare->second : nullptr;
    }

    Result<OptionalTexture> open_texture(const MtlEntry& entry, const char* keyword, float* bump_scale = nullptr) {
        const auto map = entry.maps.find(keyword);
        if (map == entry.maps.end()) return std::nullopt;
        TextureStatement statement = read_texture_statement(map->second.words);
        Result<FoundFile> found = search_.find(entry.folder, statement.file);
        if (!found) found = search_.find(entry.folder, without_comment(statement.file));
        if (!found) {
            builder_.warn(text("{}: {}; the texture is left out", map->second.place, found.error().message()));
            return std::nullopt;
        }
        const auto slot =
            LW_TRY(builder_.add_image(builder_.scene.images.size(), found->file.bytes(), found->file.name()));
        if (!slot) return std::nullopt;
        statement.texture.image = *slot;
        if (bump_scale != nullptr) *bump_scale = statement.bump_scale;
        return statement.texture;
    }

    Result<void> add_textures(const MtlEntry& entry, Material& material, GreyMaps& grey) {
        material.base_colour_texture = LW_TRY(open_texture(entry, "map_kd"));
        material.emissive_texture = LW_TRY(open_texture(entry, "map_ke"));
        // Beside a texture, some tools write no colour and some write black.
        if (material.base_colour_texture &&
            (!entry.numbers.contains("kd") || Vector3(material.base_colour) == Vector3(0))) {
            material.base_colour = Vector4(1, 1, 1, material.base_colour.a);
        }
        if (material.emissive_texture && material.emissive == Vector3(0)) material.emissive = Vector3(1);
        for (const char* keyword : {"norm", "map_bump", "bump"}) {
            if (material.normal_texture) break;
            material.normal_texture = LW_TRY(open_texture(entry, keyword, &material.normal_scale));
        }
        grey.opacity = LW_TRY(open_texture(entry, "map_d"));
        grey.roughness = LW_TRY(open_texture(entry, "map_pr"));
        grey.metallic = LW_TRY(open_texture(entry, "map_pm"));
        return {};
    }

    /// Puts `map` in a channel of a copy of `texture`'s image.
    Result<void> merge(OptionalTexture& texture, int channel, const MaterialTexture& map) {
        std::vector<Image>& images = builder_.scene.images;
        const auto [merged, is_new] =
            merged_.try_emplace({texture ? texture->image : UINT32_MAX, channel, map.image}, images.size());
        if (is_new) {
            const Image& sized = images[texture.value_or(map).image];
            LW_TRY(builder_.budget.spend_on_pixels(std::uint64_t{4} * sized.width * sized.height, builder_.file));
            images.push_back(with_channel(texture ? &sized : nullptr, channel, images[map.image]));
        }
        if (!texture) texture = map;
        texture->image = merged->second;
        return {};
    }

    Result<void> apply(const GreyMaps& grey, Material& material) {
        if (material.normal_texture) {
            const auto [known, is_new] = heights_.try_emplace(material.normal_texture->image);
            if (is_new) known->second = is_grey(builder_.scene.images[known->first]);
            if (known->second) {
                builder_.warn(text("{}: the bump map of \"{}\" has heights, not normals, and is left out",
                                   builder_.file, printable(material.name)));
                material.normal_texture.reset();
            }
        }
        if (grey.opacity) {
            const OptionalTexture& base = material.base_colour_texture;
            if (!base || base->image != grey.opacity->image)
                LW_TRY(merge(material.base_colour_texture, 3, *grey.opacity));
            // Such a map nearly always cuts out leaves or hair, which blending would sort wrongly.
            if (material.alpha_mode == AlphaMode::opaque) material.alpha_mode = AlphaMode::mask;
        }
        if (grey.roughness) {
            material.roughness = 1;
            LW_TRY(merge(material.metallic_roughness_texture, 1, *grey.roughness));
        }
        if (grey.metallic) {
            material.metallic = 1;
            LW_TRY(merge(material.metallic_roughness_texture, 2, *grey.metallic));
        }
        return {};
    }

    SceneBuilder& builder_;
    FileSearch search_;
    std::set<std::string> libraries_;
    bool lacks_library_ = false;
    MtlEntries entries_;
    std::map<std::string_view, const MtlEntry*> bare_entries_;
    std::vector<GreyMaps> grey_maps_;  ///< By material.
    std::map<std::tuple<std::uint32_t, int, std::uint32_t>, std::uint32_t> merged_;
    std::map<std::uint32_t, bool> heights_;
};

}  // namespace

Result<void> read_materials(const std::vector<Mention>& libraries, const std::vector<Mention>& used,
                            SceneBuilder& builder) {
    MaterialReader reader(builder);
    for (const Mention& library : libraries) LW_TRY(reader.open_library(library));
    for (const Mention& use : used) LW_TRY(reader.add(use));
    return reader.finish();
}

}  // namespace lanewise::formats::obj
