#pragma once
// Turns runs into draws. A pipeline is compiled, and a bind group made, when a draw first needs it.

#include "gfx/pbr/instances.hpp"
#include "gfx/pbr/lights.hpp"
#include "gfx/pbr/shader_source.hpp"

#include <map>
#include <span>
#include <tuple>
#include <vector>

namespace lanewise::gfx {

inline constexpr Format depth_format = Format::depth32_float;

/// As frame.wgsl lays it out.
struct alignas(16) FrameRecord {
    Matrix4 to_clip;
    std::array<Vector4, 3> sight;
    Vector4 eye;
    float exposure;
    float environment_intensity;
    std::uint32_t light_count;
};

/// All that a scene's shaders read.
struct SceneResources {
    Device device;
    DeviceStage stage;
    Lights lights;
    Instances instances;
    Buffer<FrameRecord> frame;  ///< Written before each pass that needs another.
    Texture environment;
    Texture albedo_table;
    Sampler trilinear;
    Texture backdrop;  ///< What glass shows. Empty where there is none.
};

class DrawLists {
public:
    explicit DrawLists(const SceneResources& resources) : resources_(resources) {}

    /// Appends a Draw for each stretch of runs that share their state.
    Result<void> add(std::span<const Run> runs, const Output& output, std::vector<Draw>& draws);
    /// Fills what has the far plane's depth.
    Result<Draw> sky(const Output& output);
    /// For when a resource has been replaced.
    void forget_bindings();

private:
    struct Shader {
        Pipeline pipeline;
        BindGroup frame;
    };

    Result<const Shader*> shader_for(const Variant& variant, Topology topology, bool is_mirrored);
    [[nodiscard]] std::vector<Binding> frame_bindings(const Variant& variant) const;
    Result<Draw> state_for(const Batch& batch, bool is_mirrored, const Output& output);

    const SceneResources& resources_;
    std::map<std::tuple<Variant, Topology, bool>, Shader> shaders_;
    std::map<Output, std::vector<Draw>> states_;  ///< Two for each batch, the second mirrored.
    std::map<Output, Draw> skies_;
};

}  // namespace lanewise::gfx
