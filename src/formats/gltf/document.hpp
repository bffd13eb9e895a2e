#pragma once
// The steps of reading glTF, in their order. Each fills its part of the scene, and may use those before it.

#include "formats/gltf/accessors.hpp"
#include "formats/gltf/fields.hpp"
#include "message/message.hpp"

namespace lanewise::formats::gltf {

struct Document {
    const Json& root;
    Buffers& buffers;
    Accessors& accessors;
    SceneBuilder& builder;
    Scene& scene;
    /// By mesh: how many joints a skin must have to move it.
    std::vector<std::size_t> joints_needed;

    /// Appends to `list` what `read` makes of each object of an array. An empty object is two bytes, and what it
    /// becomes may be a thousand, so they are paid for.
    template <class T, class Read>
    Result<void> read_list(const Json& parent, std::string_view key, std::vector<T>& list, const Read& read) {
        const std::vector<Json> objects = LW_TRY(objects_at(parent, key));
        if (objects.empty()) return {};
        LW_TRY(builder.budget.spend(objects.size(), sizeof(T), *parent.find(key)));
        list.reserve(objects.size());
        for (const Json& object : objects) {
            T item = LW_TRY(read(object));
            if constexpr (requires { item.name; }) LW_TRY(read_field(object, "name", item.name));
            list.push_back(std::move(item));
        }
        return {};
    }
};

/// The images that they use are queued in the builder.
Result<void> read_materials(Document& document);
Result<void> read_meshes(Document& document);
Result<void> read_cameras_and_lights(Document& document);
/// With skins and stages.
Result<void> read_nodes(Document& document);
Result<void> read_clips(Document& document);

}  // namespace lanewise::formats::gltf
