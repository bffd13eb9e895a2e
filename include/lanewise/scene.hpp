#pragma once
// Scenes as plain structs, their loader, and their animation. Link lanewise::scene; no device is needed.
// In a loaded scene every index is in range and the nodes form trees.

#include <lanewise/image.hpp>
#include <lanewise/material.hpp>
#include <lanewise/maths.hpp>
#include <lanewise/mesh.hpp>
#include <lanewise/result.hpp>

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lanewise {

/// It looks along its node's -Z, with +Y up.
struct SceneCamera {
    enum class Type : std::uint8_t { perspective, orthographic };

    std::string name;
    Type type = Type::perspective;
    float vertical_angle = 0.8f;  ///< If perspective.
    std::optional<float> aspect;  ///< If perspective: the width over the height that its author meant.
    Vector2 half_size{1};         ///< If orthographic.
    float near_plane = 0.1f;
    float far_plane = std::numeric_limits<float>::infinity();

    /// Keeps the height of the view, and fits its width to the picture, so that nothing is stretched.
    [[nodiscard]] Matrix4 projection(float picture_aspect) const {
        return type == Type::perspective
                   ? perspective(vertical_angle, picture_aspect, near_plane, far_plane)
                   : orthographic(half_size.y * picture_aspect, half_size.y, near_plane, far_plane);
    }
};

/// It shines from its node's origin, along -Z.
struct Light {
    enum class Type : std::uint8_t { directional, point, spot };

    std::string name;
    Type type = Type::point;
    Vector3 colour{1};
    float intensity = 1;  ///< In lux if directional, else in candela.
    float range = std::numeric_limits<float>::infinity();
    float inner_cone_angle = 0;  ///< From the axis.
    float outer_cone_angle = 0.785398163f;
};

struct SceneNode {
    std::string name;
    std::vector<std::uint32_t> children;
    Transform transform;
    std::optional<Matrix4> matrix;  ///< Takes the place of `transform`. An animated node has none.
    std::optional<std::uint32_t> mesh;
    std::optional<std::uint32_t> skin;  ///< Moves those of the mesh's primitives that have joint sets.
    std::optional<std::uint32_t> camera;
    std::optional<std::uint32_t> light;
    std::vector<float> weights;  ///< Empty: the mesh's.
    /// If there are any, the mesh is drawn once for each, at `world * instance`.
    SharedArray<Matrix4> instances;
};

struct Skin {
    std::string name;
    std::vector<std::uint32_t> joints;           ///< Nodes.
    SharedArray<Matrix4> inverse_bind_matrices;  ///< At least one for each joint.
};

/// The keys of one property of one node.
struct Channel {
    enum class Property : std::uint8_t { translation, rotation, scale, weights };
    enum class Interpolation : std::uint8_t { step, linear, cubic_spline };

    std::uint32_t node = 0;
    Property property = Property::translation;
    Interpolation interpolation = Interpolation::linear;
    SharedArray<float> times;  ///< In seconds, never falling.
    /// For each key 3 floats, 4 for a rotation (x, y, z, w), or one a morph target. A cubic spline has three such
    /// entries a key: the tangent in, the value, the tangent out.
    SharedArray<float> values;
};

struct Clip {
    std::string name;
    std::vector<Channel> channels;
    float duration = 0;  ///< The time of its last key.
};

/// What glTF calls a scene: the trees that are shown together.
struct Stage {
    std::string name;
    std::vector<std::uint32_t> roots;
};

struct Scene {
    std::string format;     ///< Such as "glTF" or "GLB".
    std::string generator;  ///< The tool that wrote the file, if it says.
    std::string copyright;
    std::vector<std::string> extensions;  ///< Those that the file declares.

    std::vector<Stage> stages;  ///< A loaded scene has at least one.
    std::uint32_t default_stage = 0;
    std::vector<SceneNode> nodes;
    std::vector<Mesh> meshes;
    std::vector<Material> materials;
    std::vector<Image> images;  ///< One that is missing, or that no material uses, is empty.
    std::vector<SceneCamera> cameras;
    std::vector<Light> lights;
    std::vector<Skin> skins;
    std::vector<Clip> clips;

    /// What the loader left out or mended. Each begins with the file's name.
    std::vector<std::string> warnings;
};

struct SceneOptions {
    /// Lets the file name others that lie outside its folder. Nothing lets it reach the network.
    bool allow_outside_files = false;
    /// On all decoded geometry, keys and images together.
    std::uint64_t max_bytes = std::uint64_t{4} << 30;
    /// Geometry and keys may take 256 MiB, and this many bytes more for each byte of the scene's files.
    std::uint32_t max_expansion = 256;
    /// Counting each use and each instance of a mesh, and each use of a vertex by an index.
    std::uint64_t max_drawn_vertices = std::uint64_t{1} << 33;
    ImageLimits image_limits;
};

/// The bytes decide the format, whatever the suffix.
Result<Scene> load_scene(const std::filesystem::path& path, const SceneOptions& options = {});
/// Errors begin with `name`. Files that the scene names are sought in `folder`; with none, no file is read.
Result<Scene> load_scene(std::span<const std::byte> bytes, std::string_view name,
                         const std::optional<std::filesystem::path>& folder = std::nullopt,
                         const SceneOptions& options = {});

/// Where everything in a scene is at one moment. Only `create` allocates.
/// The scene must outlive it, at the same address and with the same structure.
class Pose {
public:
    /// The rest pose of a stage, or of the default one. Refuses a scene whose nodes, skins or clips do not fit
    /// together.
    static Result<Pose> create(const Scene& scene, std::optional<std::uint32_t> stage = std::nullopt);
    static Result<Pose> create(const Scene&& scene, std::optional<std::uint32_t> stage = std::nullopt) = delete;

    /// The rest pose, but for what `Scene::clips[clip]` moves. Outside its keys a channel holds the nearest one: to
    /// loop, pass `std::fmod(seconds, duration)`.
    Result<void> sample(std::uint32_t clip, float seconds);

    /// The steps of `sample`, to play several clips at once or to move nodes by hand. `update` makes the matrices.
    void reset();
    Result<void> apply(std::uint32_t clip, float seconds);
    [[nodiscard]] std::span<Transform> transforms() { return transforms_; }
    void update();

    [[nodiscard]] const Scene& scene() const { return *scene_; }
    /// The stage's nodes, each after its parent.
    [[nodiscard]] std::span<const std::uint32_t> shown_nodes() const { return shown_; }
    /// From each node's space to the world, by its index in Scene::nodes.
    [[nodiscard]] std::span<const Matrix4> world_matrices() const { return world_; }
    /// From a skinned mesh's space straight to the world: the transform of the mesh's own node does not count.
    [[nodiscard]] std::span<const Matrix4> joint_matrices(std::uint32_t skin) const;
    /// One for each morph target of the node's mesh.
    [[nodiscard]] std::span<const float> weights(std::uint32_t node) const;

    /// Around all that the stage draws, in the world. It visits vertices, so it is not for every frame.
    [[nodiscard]] Bounds bounds() const;
    /// Those that the stage draws, counting each use and each instance of a mesh.
    [[nodiscard]] std::uint64_t triangle_count() const;

private:
    struct Link {
        std::uint32_t node;
        std::uint32_t parent;  ///< A root's is itself.
        const Matrix4* matrix;
    };

    explicit Pose(const Scene& scene) : scene_(&scene) {}

    const Scene* scene_;
    std::vector<Link> links_;  ///< Every node, after its parent.
    std::vector<std::uint32_t> shown_;
    std::vector<Transform> rest_transforms_;
    std::vector<Transform> transforms_;
    std::vector<Matrix4> world_;
    std::vector<float> rest_weights_;
    std::vector<float> weights_;
    std::vector<std::size_t> weight_starts_;  ///< By node, and then the end.
    std::vector<Matrix4> joints_;
    std::vector<std::size_t> joint_starts_;  ///< By skin, and then the end.
};

}  // namespace lanewise
