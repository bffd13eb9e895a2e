#pragma once
// What a stage draws, as it lies on the device. All that does not depend on the pose is settled here, once.

#include "gfx/pbr/geometry.hpp"
#include "gfx/pbr/materials.hpp"

#include <lanewise/gfx/scene_renderer.hpp>

#include <vector>

namespace lanewise::gfx {

/// In the order of drawing. Masked comes after solid, since a shader that discards forgoes early depth writes.
enum class Layer : std::uint8_t { solid, masked, glass, blended };

/// The state that the ranges of one Draw share. Those with one pipeline sort together.
struct Batch {
    Layer layer = Layer::solid;
    Topology topology = Topology::triangles;
    MaterialKind material;
    VertexKind vertex;
    std::uint32_t vertex_page = 0;
    std::optional<std::uint32_t> index_page;
    TextureSet textures;

    auto operator<=>(const Batch&) const = default;
};

/// A piece of a primitive, with its material.
struct Part {
    std::uint32_t batch = 0;
    std::uint32_t material = 0;
    Range range;
    bool is_skinned = false;
    Bounds bounds;
    std::vector<Bounds> target_bounds;
};

/// One instance of a part. Its place in DeviceStage::items is its index on the device.
struct Item {
    std::uint32_t part;
    std::uint32_t node;
    const Matrix4* instance;  ///< Null but for GPU instancing.
};

struct DeviceStage {
    Geometry geometry;
    TextureStock textures;
    Buffer<MaterialRecord> materials;
    std::vector<Batch> batches;  ///< Sorted.
    std::vector<Part> parts;
    std::vector<Item> items;  ///< By batch, and then by part.
};

Result<DeviceStage> upload_stage(const Device& device, const Pose& pose, const RendererOptions& options);

}  // namespace lanewise::gfx
