#include "formats/scene/scene_builder.hpp"

#include "formats/parallel.hpp"
#include "formats/scene/tangents.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise::formats {
namespace {

constexpr std::size_t max_warnings = 100;
constexpr std::uint64_t max_draws = 1 << 24;

/// Nodes and instances multiply what a mesh costs, and take few bytes to do it.
Result<void> check_drawn_size(const Scene& scene, std::string_view file, std::uint64_t max_vertices) {
    std::vector<double> mesh_vertices;
    for (const Mesh& mesh : scene.meshes) {
        double& sum = mesh_vertices.emplace_back();
        for (const Primitive& part : mesh.primitives) {
            sum += static_cast<double>(part.indices.empty() ? part.positions.size() : part.indices.size());
        }
    }
    double draws = 0;
    double vertices = 0;
    for (std::size_t index = 0; index < scene.nodes.size(); ++index) {
        const SceneNode& node = scene.nodes[index];
        if (!node.mesh) continue;
        const Mesh& mesh = scene.meshes[*node.mesh];
        const auto copies = static_cast<double>(std::max<std::size_t>(1, node.instances.size()));
        draws += copies * static_cast<double>(mesh.primitives.size());
        vertices += copies * mesh_vertices[*node.mesh];
        if (draws > max_draws) {
            return failure(ErrorKind::bad_data,
                           "{}: 'nodes[{}]' brings the primitives drawn to {:.0f}; the limit is {}", file, index, draws,
                           max_draws);
        }
        if (vertices > static_cast<double>(max_vertices)) {
            return failure(ErrorKind::bad_data, "{}: 'nodes[{}]' brings the vertices drawn to {:.0f}; the limit is {}",
                           file, index, vertices, max_vertices);
        }
    }
    return {};
}

Result<void> check_finite_places(const Pose& pose, std::string_view file) {
    for (const std::uint32_t node : pose.shown_nodes()) {
        const Matrix4& world = pose.world_matrices()[node];
        const Vector4 sum = world[0] * 0.F + world[1] * 0.F + world[2] * 0.F + world[3] * 0.F;
        if (sum != Vector4(0)) {
            return failure(ErrorKind::bad_data, "{}: 'nodes[{}]' has a transform that, with its parents', overflows",
                           file, node);
        }
    }
    return {};
}

}  // namespace

void SceneBuilder::warn(std::string message) {
    if (scene.warnings.size() < max_warnings) {
        scene.warnings.push_back(std::move(message));
    } else {
        ++warnings_left_out_;
    }
}

Result<std::optional<std::uint32_t>> SceneBuilder::add_image(std::uint32_t slot, std::span<const std::byte> bytes,
                                                             std::string place) {
    const std::pair key(bytes.data(), bytes.size());
    if (const auto known = slots_.find(key); known != slots_.end()) return known->second;
    const Result<ImageHeader> inspected = inspect_image({bytes, place}, options_.image_limits);
    if (!inspected && inspected.error().kind() == ErrorKind::unsupported) {
        warn(text("{}; the texture is left out", inspected.error().message()));
        return std::nullopt;
    }
    const ImageHeader header = LW_TRY(inspected);
    LW_TRY(budget.spend_on_pixels(header.decoded_bytes(), place));
    if (slot >= scene.images.size()) scene.images.resize(slot + 1);
    pending_.push_back({slot, bytes, std::move(place), header});
    return slots_[key] = slot;
}

Result<void> SceneBuilder::decode_images() {
    // The longest goes first, so that no thread starts it as the others finish.
    std::ranges::stable_sort(pending_, std::greater{}, [](const PendingImage& image) { return image.bytes.size(); });
    const std::vector<PendingImage> images = std::exchange(pending_, {});
    return run_in_parallel(images.size(), file, [&](std::size_t index) -> Result<void> {
        const PendingImage& image = images[index];
        scene.images[image.slot] = LW_TRY(decode_image({image.bytes, image.place}, image.header));
        return {};
    });
}

Result<Scene> SceneBuilder::finish() && {
    const Result<Pose> pose = Pose::create(scene);
    if (!pose) return failure(ErrorKind::bad_data, "{}: {}", file, pose.error().message());
    LW_TRY(check_drawn_size(scene, file, options_.max_drawn_vertices));
    LW_TRY(check_finite_places(*pose, file));
    LW_TRY(add_missing_tangents(*this));
    if (warnings_left_out_ > 0) scene.warnings.push_back(text("{}: and {} more warnings", file, warnings_left_out_));
    return std::move(scene);
}

}  // namespace lanewise::formats
