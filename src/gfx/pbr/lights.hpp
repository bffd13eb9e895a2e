#pragma once
// A stage's punctual lights in one pose, relative to the camera, and the views of their shadow maps.

#include "gfx/pbr/host_array.hpp"

#include <lanewise/gfx.hpp>
#include <lanewise/scene.hpp>

#include <vector>

namespace lanewise::gfx {

inline constexpr Format shadow_format = Format::depth32_float;

/// As lights.wgsl lays it out.
struct LightRecord {
    Vector3 position;
    float inverse_range;
    Vector3 direction;
    float is_local;
    Vector3 intensity;
    float shadow_texel;
    float cone_scale;
    float cone_offset;
    std::uint32_t first_shadow;
    std::uint32_t shadow_count;
};

class Lights {
public:
    static Result<Lights> create(const Device& device, const Pose& pose, bool with_shadows);

    /// `scene` is around all that casts or takes a shadow, and like the records is relative to `origin`.
    Result<void> update(const Device& device, const Pose& pose, Vector3 origin, const Bounds& scene, float exposure);

    HostArray<LightRecord> records;
    HostArray<Matrix4> to_shadow_maps;
    Texture shadow_maps;  ///< Empty without shadows.
    std::vector<Texture> shadow_layers;
    Sampler is_nearer;

private:
    /// Appends the light's matrices, and returns the size of a texel.
    float aim_shadows(const Light& light, const LightRecord& record, const Bounds& scene);

    std::vector<std::uint32_t> nodes_;
};

}  // namespace lanewise::gfx
