#pragma once
// A stage's items in one pose, relative to the camera, and the runs of them that a pass draws.

#include "gfx/pbr/host_array.hpp"
#include "gfx/pbr/projection.hpp"
#include "gfx/pbr/stage.hpp"

#include <array>
#include <vector>

namespace lanewise::gfx {

/// As vertices.wgsl reads it.
struct InstanceRecord {
    std::array<Vector4, 3> rows;
    std::uint32_t material;
    std::uint32_t first_joint;
    std::uint32_t first_weight;
    std::uint32_t target_count;
};

VertexLayout instance_layout();

/// Neighbouring items of one part, drawn as instances.
struct Run {
    std::uint32_t batch;
    bool is_mirrored;
    float depth;  ///< Of the first one's centre, in front of the camera.
    Range range;
};

class Instances {
public:
    /// Places every item, and uploads what the vertex shaders need.
    Result<void> update(const Device& device, const DeviceStage& stage, const Pose& pose, const Projection& camera);

    /// Those that `frustum` may show, in the order of drawing: by batch and near to far, and last the blended ones,
    /// far to near.
    [[nodiscard]] std::vector<Run> runs(const DeviceStage& stage, const Frustum& frustum) const;
    /// Around all the items.
    [[nodiscard]] const Bounds& bounds() const { return bounds_; }

    HostArray<InstanceRecord> records;
    HostArray<Matrix4> joints;
    HostArray<float> weights;

private:
    struct Placed {
        Vector3 centre;
        Vector3 half_size;
        float depth;
        bool is_mirrored;
    };

    std::uint32_t first_joint(const Pose& pose, std::uint32_t skin);

    std::vector<Placed> placed_;
    std::vector<std::uint32_t> skin_starts_;
    Bounds bounds_;
};

}  // namespace lanewise::gfx
