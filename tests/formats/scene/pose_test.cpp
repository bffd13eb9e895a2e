#include "formats/scene/gltf_file.hpp"

#include <numbers>
#include <random>

namespace lanewise::test {
namespace {

using Property = Channel::Property;
using Interpolation = Channel::Interpolation;

Scene one_channel(Property property, Interpolation interpolation, std::vector<float> times, std::vector<float> values) {
    return {.stages = {{.roots = {0}}},
            .nodes = {{.mesh = 0}},
            .meshes = {{.weights = {7, 8}}},
            .clips = {{.channels = {{0, property, interpolation, std::move(times), std::move(values)}}}}};
}

Pose posed_at(const Scene& scene, float seconds) {
    Pose pose = must(Pose::create(scene));
    must(pose.sample(0, seconds));
    return pose;
}

Vector3 x_axis_at(const Scene& scene, float seconds) { return {posed_at(scene, seconds).world_matrices()[0][0]}; }

TEST_CASE("step and linear keys hold at their ends, and may jump") {
    const std::vector<float> times{1, 3, 3, 4};
    const std::vector<float> values{10, 1, 1, 20, 1, 1, 50, 1, 1, 30, 1, 1};
    const Scene step = one_channel(Property::scale, Interpolation::step, times, values);
    const Scene linear = one_channel(Property::scale, Interpolation::linear, times, values);
    for (const auto [time, stepped, mixed] : std::vector<std::array<float, 3>>{{-5, 10, 10},
                                                                               {1, 10, 10},
                                                                               {2.5F, 10, 17.5F},
                                                                               {3, 50, 50},
                                                                               {3.5F, 50, 40},
                                                                               {4, 30, 30},
                                                                               {INFINITY, 30, 30},
                                                                               {NAN, 10, 10}}) {
        INFO(time);
        CHECK(x_axis_at(step, time).x == stepped);
        CHECK(x_axis_at(linear, time).x == mixed);
    }
    CHECK(x_axis_at(one_channel(Property::scale, Interpolation::linear, {2}, {5, 1, 1}), 2).x == 5);
}

TEST_CASE("a cubic spline's value is the middle entry, and it reproduces a cubic") {
    const auto curve = [](float t) { return t * t * t - 4 * t + 1; };
    const auto slope = [](float t) { return 3 * t * t - 4; };
    const std::vector<float> times{0, 0.5F, 3};
    std::vector<float> values;
    for (const float t : times) values.insert(values.end(), {slope(t), 0, curve(t), 2, slope(t), 0});
    values[0] = values[16] = 999;  // The first tangent in and the last one out are never used.
    const Scene scene = one_channel(Property::weights, Interpolation::cubic_spline, times, values);
    for (const float time : {-1.F, 0.F, 0.2F, 0.5F, 1.F, 2.9F, 3.F, 9.F}) {
        const Pose pose = posed_at(scene, time);
        CHECK(near(Vector2(pose.weights(0)[0], pose.weights(0)[1]), Vector2(curve(std::clamp(time, 0.F, 3.F)), 2)));
    }
}

TEST_CASE("rotations take the shorter way, at a steady rate") {
    for (const float angle : {0.F, 0.01F, 0.06F, 0.07F, 1.F, 3.F}) {
        for (const float sign : {1.F, -1.F}) {
            const Scene scene = one_channel(Property::rotation, Interpolation::linear, {0, 1},
                                            {0, 0, 0, 1, 0, 0, sign * std::sin(angle / 2), sign * std::cos(angle / 2)});
            for (const float time : {0.F, 0.21F, 0.5F, 0.9F, 1.F}) {
                INFO(angle << ' ' << sign << ' ' << time);
                CHECK(near(x_axis_at(scene, time), Vector3(std::cos(angle * time), std::sin(angle * time), 0)));
            }
        }
    }
}

TEST_CASE("a spline of rotations from q to -q does not spin") {
    std::vector<float> values(24);
    values[6] = values[7] = std::numbers::sqrt2_v<float> / 2;
    values[18] = values[19] = -values[6];
    const Scene scene = one_channel(Property::rotation, Interpolation::cubic_spline, {0, 1}, values);
    for (const float time : {0.F, 0.3F, 0.5F, 0.8F}) CHECK(near(x_axis_at(scene, time), Vector3(0, 1, 0)));
}

TEST_CASE("sampling a clip undoes the last, and applying one adds to it") {
    Scene scene = one_channel(Property::weights, Interpolation::step, {0}, {1, 2});
    scene.clips.push_back(one_channel(Property::translation, Interpolation::step, {0}, {3, 4, 5}).clips[0]);
    Pose pose = posed_at(scene, 0);
    const Matrix4* storage = pose.world_matrices().data();
    must(pose.sample(1, 0));
    CHECK(pose.weights(0)[1] == 8);
    must(pose.apply(0, 0));
    pose.transforms()[0].translation.x = 9;
    pose.update();
    CHECK(pose.weights(0)[1] == 2);
    CHECK(pose.world_matrices()[0][3] == Vector4(9, 4, 5, 1));
    CHECK(pose.world_matrices().data() == storage);
    check_refused(pose.sample(2, 0), {"no clip 2"});
}

TEST_CASE("world matrices match moving a point up through its parents") {
    std::mt19937 random(1);
    const auto any = [&] { return std::uniform_real_distribution<float>(0.5F, 1.5F)(random); };
    constexpr std::uint32_t root = 199;
    Scene scene{.stages = {{.roots = {root}}}, .nodes = std::vector<SceneNode>(root + 1)};
    std::vector<std::uint32_t> parents(root + 1);
    for (std::uint32_t node = 0; node < root; ++node) {
        parents[node] = node + 1 + random() % (root - node);
        scene.nodes[parents[node]].children.push_back(node);
        scene.nodes[node].transform = {{any(), any(), any()}, rotation_about({any(), any(), 1}, any()), {any(), 1, -1}};
    }
    const Pose pose = must(Pose::create(scene));
    CHECK(pose.shown_nodes().size() == root + 1);
    for (std::uint32_t node = 0; node < root; ++node) {
        Vector3 point(1, 2, 3);
        for (std::uint32_t at = node; at != root; at = parents[at]) {
            const Transform& step = scene.nodes[at].transform;
            point = step.translation + step.rotation * (step.scale * point);
        }
        CHECK(near(Vector3(pose.world_matrices()[node] * Vector4(1, 2, 3, 1)), point, 1e-4F));
    }
}

TEST_CASE("a chain of 200,000 nodes needs no deep stack") {
    constexpr std::uint32_t count = 200'000;
    Scene scene{.stages = {{.roots = {0}}}, .nodes = std::vector(count, SceneNode{.transform = {{1, 0, 0}}})};
    for (std::uint32_t node = 1; node < count; ++node) scene.nodes[node - 1].children = {node};
    CHECK(must(Pose::create(scene)).world_matrices().back()[3].x == count);
}

TEST_CASE("bounds are tight for a small scene, and still enclose a large one") {
    const Primitive part{.positions = std::vector<Vector3>{{1, 0, 0}, {0, 1, 0}, {0, 0, 0}},
                         .bounds = {Vector3(0), Vector3(1, 1, 0)}};
    Scene scene{
        .stages = {{.roots = {0}}},
        .nodes = {{.transform = {.rotation = rotation_about({0, 0, 1}, std::numbers::pi_v<float> / 4)}, .mesh = 0}},
        .meshes = {{.primitives = {part}}}};
    const float side = std::numbers::sqrt2_v<float> / 2;
    CHECK(near(must(Pose::create(scene)).bounds().max, Vector3(side, side, 0)));
    scene.meshes[0].primitives[0].positions = std::vector(10'000, Vector3(1, 0, 0));
    scene.nodes[0].instances = std::vector(10'000, Matrix4(1));
    CHECK(near(must(Pose::create(scene)).bounds().max, Vector3(side, 2 * side, 0)));
}

TEST_CASE("a scene built by hand is checked before it is posed") {
    Scene scene = one_channel(Property::rotation, Interpolation::linear, {0, 1}, {0, 0, 0, 1});
    check_refused(Pose::create(scene), {"'clips[0].channels[0]' has 4 values, but its keys need 8"});
    scene.skins = {{.joints = {0}}};
    check_refused(Pose::create(scene), {"'skins[0]' has 0 inverse bind matrices"});
    scene.nodes[0].mesh = 1;
    check_refused(Pose::create(scene), {"'nodes[0]'"});
}

}  // namespace
}  // namespace lanewise::test
