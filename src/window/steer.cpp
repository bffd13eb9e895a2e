#include <lanewise/window.hpp>

#include <algorithm>
#include <numbers>

namespace lanewise {
namespace {

constexpr float half_turn = std::numbers::pi_v<float>;
/// Of the window's height: twelve presses of an arrow are a drag over all of it.
constexpr float arrow_share = 1.F / 12;
constexpr float zoom_per_notch = 1.125F;

/// A drag is in heights of the window, so it does the same at any size and density.
void apply_drag(gfx::Orbit& orbit, Vector2 drag, bool pans) {
    if (pans) {
        // What is as far away as the target stays under the pointer.
        const Matrix3 axes(orbit.view().placement);
        const float seen_height = 2 * orbit.distance * std::tan(orbit.vertical_angle / 2);
        orbit.target += (axes[1] * drag.y - axes[0] * drag.x) * seen_height;
        return;
    }
    orbit.angles.yaw = std::remainder(orbit.angles.yaw - drag.x * half_turn, 2 * half_turn);
    orbit.angles.pitch = std::clamp(orbit.angles.pitch + drag.y * half_turn, -half_turn / 2, half_turn / 2);
}

void zoom(gfx::Orbit& orbit, float notches) {
    // Within these, the square of a distance and of a near plane is still a float.
    constexpr float nearest = 1e-12F;
    constexpr float farthest = 1e18F;
    orbit.distance = std::clamp(orbit.distance * std::pow(zoom_per_notch, -notches), nearest, farthest);
}

bool apply_key(gfx::Orbit& orbit, const input::Key& key) {
    const auto is = [&](auto... names) { return ((key.name == names) || ...) ? 1.F : 0.F; };
    const Vector2 arrow(is("right") - is("left"), is("down") - is("up"));
    const float notches = is("+", "=", "keypad +") - is("-", "keypad -");
    if (arrow != Vector2(0)) apply_drag(orbit, arrow * arrow_share, key.modifiers.shift);
    if (notches != 0) zoom(orbit, notches);
    return arrow != Vector2(0) || notches != 0;
}

}  // namespace

bool steer(gfx::Orbit& orbit, const input::Event& event, const WindowSize& window) {
    if (const auto* key = std::get_if<input::Key>(&event)) return key->pressed && apply_key(orbit, *key);
    if (const auto* wheel = std::get_if<input::Wheel>(&event); wheel != nullptr && wheel->notches.y != 0) {
        zoom(orbit, wheel->notches.y);
        return true;
    }
    const auto* motion = std::get_if<input::Motion>(&event);
    if (motion == nullptr || !(motion->left || motion->middle || motion->right) || window.height == 0) return false;
    apply_drag(orbit, motion->change / static_cast<float>(window.height), !motion->left || motion->modifiers.shift);
    return true;
}

}  // namespace lanewise
