#include "cli/view/viewpoint.hpp"

#include "cli/scene_flags.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise::cli {
namespace {

/// From the same place, upright, about a point as far ahead as the middle of the bounds.
gfx::Orbit orbit_from(const gfx::View& view, const Bounds& bounds) {
    const Vector3 eye = view.placement[3];
    const Vector3 back = glm::normalize(Vector3(view.placement[2]));
    gfx::Orbit orbit{.angles = {std::atan2(back.x, back.z), std::asin(std::clamp(back.y, -1.F, 1.F))}};
    if (view.camera.type == SceneCamera::Type::perspective) orbit.vertical_angle = view.camera.vertical_angle;
    if (const float size = bounds.empty() ? 0 : glm::length(bounds.size()); size > 0) {
        orbit.distance = std::max(glm::dot(eye - bounds.centre(), back), size / 10);
    }
    orbit.target = eye - back * orbit.distance;
    return orbit;
}

}  // namespace

Viewpoint::Viewpoint(const Pose& pose, std::optional<gfx::Orbit::Angles> angles, std::optional<std::uint32_t> camera)
    : pose_(pose), first_angles_(angles), angles_(angles) {
    for (const std::uint32_t node : pose.shown_nodes()) {
        if (pose.scene().nodes[node].camera) camera_nodes_.push_back(node);
    }
    std::ranges::sort(camera_nodes_);
    camera_ = camera ? std::ranges::find(camera_nodes_, *camera) - camera_nodes_.begin() : std::ssize(camera_nodes_);
}

void Viewpoint::reframe() {
    if (steered_) angles_ = steered_->angles;
    steered_.reset();
    camera_ = camera_nodes_.size();
}

void Viewpoint::reset() {
    reframe();
    angles_ = first_angles_;
}

void Viewpoint::next_camera() { camera_ = (camera_ + 1) % (camera_nodes_.size() + 1); }

bool Viewpoint::steer(const input::Event& event, const WindowSize& window) {
    const float aspect = window.aspect();
    gfx::Orbit moved = camera_ < camera_nodes_.size() ? orbit_from(view(aspect), bounds_) : orbit(aspect);
    if (!lanewise::steer(moved, event, window)) return false;
    steered_ = moved;
    camera_ = camera_nodes_.size();
    return true;
}

gfx::Orbit Viewpoint::orbit(float aspect) const {
    return steered_ ? *steered_ : gfx::Orbit::around(bounds_, aspect, angles_);
}

gfx::View Viewpoint::view(float aspect) const {
    return camera_ < camera_nodes_.size() ? view_from(pose_, camera_nodes_[camera_]) : orbit(aspect).view();
}

std::string Viewpoint::caption() const {
    if (camera_ == camera_nodes_.size()) return "";
    const SceneNode& node = pose_.scene().nodes[camera_nodes_[camera_]];
    const std::string& name = node.name.empty() ? pose_.scene().cameras[*node.camera].name : node.name;
    return text("camera {}", name.empty() ? text("{}", *node.camera) : name);
}

}  // namespace lanewise::cli
