// The camera's controls, judged by where points of the world are then seen.

#include <lanewise/window.hpp>

#include <catch2/catch_test_macros.hpp>

#include <random>

namespace lanewise::test {
namespace {

constexpr WindowSize steered_window{800, 500};

Vector2 pixel_showing(Vector3 point, const gfx::Orbit& orbit) {
    const gfx::View view = orbit.view();
    const Vector4 clip =
        view.camera.projection(steered_window.aspect()) * glm::inverse(view.placement) * Vector4(point, 1);
    return (Vector2(clip.x, -clip.y) / clip.w + 1.F) / 2.F * Vector2(steered_window.width, steered_window.height);
}

TEST_CASE("from any camera, what is dragged follows the pointer", "[window]") {
    std::mt19937 random(7);
    const auto within = [&](float most) { return std::uniform_real_distribution(-most, most)(random); };
    for (int trial = 0; trial < 200; ++trial) {
        const gfx::Orbit start{
            {within(9), within(9), within(9)}, 6 + within(5), {within(3), within(1.2F)}, 1 + within(.5F)};
        const Vector2 middle = pixel_showing(start.target, start);
        const Vector2 change(within(300), within(300));
        CAPTURE(trial);

        gfx::Orbit panned = start;
        REQUIRE(steer(panned, input::Motion{.change = change, .right = true}, steered_window));
        CHECK(glm::distance(pixel_showing(start.target, panned), middle + change) < 0.05F);

        gfx::Orbit turned = start;
        const Vector3 near_side = glm::mix(start.target, Vector3(start.view().placement[3]), 0.5F);
        REQUIRE(steer(turned, input::Motion{.change = glm::normalize(change), .left = true}, steered_window));
        CHECK(glm::distance(pixel_showing(start.target, turned), middle) < 0.05F);
        CHECK(glm::all(glm::greaterThan((pixel_showing(near_side, turned) - middle) * change, Vector2(-1))));
        CHECK(glm::dot(pixel_showing(near_side, turned) - middle, change) > 0);
    }
}

TEST_CASE("the wheel zooms in and back out, and no input makes a camera that shows nothing", "[window]") {
    gfx::Orbit orbit{.distance = 5};
    const float before = pixel_showing({1, 0, 0}, orbit).x;
    steer(orbit, input::Wheel{.notches = {0, 3}}, steered_window);
    CHECK(pixel_showing({1, 0, 0}, orbit).x > before + 10);
    for (int press = 0; press < 3; ++press) steer(orbit, input::Key{"-"}, steered_window);
    CHECK(std::abs(orbit.distance - 5) < 1e-4F);

    for (const float notches : {1e6F, -1e6F}) {
        steer(orbit, input::Wheel{.notches = {0, notches}}, steered_window);
        steer(orbit, input::Motion{.change = Vector2(notches), .left = true}, steered_window);
        CHECK(glm::distance(pixel_showing(orbit.target, orbit), Vector2(400, 250)) < 1);
        CHECK(orbit.view().placement[1].y > -1e-6F);
    }
}

TEST_CASE("other events leave the camera alone", "[window]") {
    gfx::Orbit orbit;
    for (const input::Event& event :
         std::vector<input::Event>{input::Motion{.change = {5, 5}}, input::Key{"x"}, input::Key{"left", false},
                                   input::Wheel{.notches = {1, 0}}, input::Button{}, input::Redraw{}}) {
        CHECK(!steer(orbit, event, steered_window));
    }
    CHECK(!steer(orbit, input::Motion{.change = {5, 5}, .left = true}, {}));
    CHECK(orbit.view().placement == gfx::Orbit().view().placement);
}

}  // namespace
}  // namespace lanewise::test
