#include "cli/scene_flags.hpp"

#include "formats/decimal.hpp"
#include "gfx/srgb.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <set>

namespace lanewise::cli {
namespace {

/// Only if all of `word` is the number.
template <class T>
std::optional<T> number_in(std::string_view word, auto... base) {
    T number{};
    const char* last = word.data() + word.size();
    const auto [end, error] = [&] {
        if constexpr (std::integral<T>) {
            return std::from_chars(std::to_address(word.begin()), last, number, base...);
        } else {
            double wide = 0;
            const std::from_chars_result read = formats::read_decimal(word, wide);
            number = static_cast<T>(wide);
            return read;
        }
    }();
    return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

template <class T>
std::optional<std::pair<T, T>> pair_in(std::string_view flag, std::string_view separators) {
    const std::size_t middle = flag.find_first_of(separators);
    if (middle == std::string_view::npos) return std::nullopt;
    const std::optional<T> first = number_in<T>(flag.substr(0, middle));
    const std::optional<T> second = number_in<T>(flag.substr(middle + 1));
    return first && second ? std::optional(std::pair(*first, *second)) : std::nullopt;
}

/// A name wins over a number.
Result<std::uint32_t> find_named(const auto& list, std::string_view flag, std::string_view noun) {
    constexpr std::size_t most_listed = 20;
    const auto named = std::ranges::find_if(list, [&](const auto& each) { return each.name == flag; });
    if (named != list.end()) return named - list.begin();
    if (const auto number = number_in<std::uint32_t>(flag); number && *number < list.size()) return *number;
    std::string choices = list.empty() ? " none" : "";
    for (std::size_t index = 0; index < std::min(list.size(), most_listed); ++index) {
        choices += text("{} {}", index == 0 ? "" : ",", index);
        if (!list[index].name.empty()) choices += text(" ({:?})", list[index].name);
    }
    return failure(ErrorKind::not_found, "there is no {} '{}'; the scene has{}{}", noun, flag, choices,
                   list.size() > most_listed ? " and more" : "");
}

std::vector<std::uint32_t> independent_clips(const Scene& scene) {
    std::vector<std::uint32_t> clips;
    std::set<std::pair<std::uint32_t, Channel::Property>> moved;
    for (std::uint32_t index = 0; index < scene.clips.size(); ++index) {
        const std::vector<Channel>& channels = scene.clips[index].channels;
        if (std::ranges::any_of(channels,
                                [&](const Channel& each) { return moved.contains({each.node, each.property}); }))
            continue;
        for (const Channel& channel : channels) moved.insert({channel.node, channel.property});
        clips.push_back(index);
    }
    return clips;
}

/// On a thread of its own, or else when its value is asked for.
template <class Job>
auto meanwhile(Job job) {
    return std::async(std::launch::async | std::launch::deferred, std::move(job));
}

}  // namespace

Result<PictureSize> parse_size(std::string_view flag) {
    const auto sides = pair_in<std::uint32_t>(flag, "xX");
    if (sides && sides->first > 0 && sides->second > 0) return PictureSize{sides->first, sides->second};
    return failure(ErrorKind::invalid_argument, "--size is '{}'; give a width and a height, such as 1920x1080", flag);
}

Result<std::optional<gfx::Orbit::Angles>> parse_orbit(std::string_view flag) {
    if (flag.empty()) return std::nullopt;
    const auto degrees = pair_in<float>(flag, ",");
    if (degrees && std::isfinite(degrees->first + degrees->second)) {
        return gfx::Orbit::Angles{glm::radians(degrees->first), glm::radians(degrees->second)};
    }
    return failure(ErrorKind::invalid_argument, "--orbit is '{}'; give a yaw and a pitch in degrees, such as 30,20",
                   flag);
}

Result<std::optional<gfx::Colour>> parse_background(std::string_view flag) {
    if (flag == "environment") return std::nullopt;
    if (flag == "transparent") return gfx::Colour{.alpha = 0};
    if (flag == "black") return gfx::Colour{};
    if (flag == "white") return gfx::Colour{1, 1, 1};
    const std::string_view digits = flag.substr(flag.starts_with('#') ? 1 : 0);
    const std::optional<std::uint32_t> number = number_in<std::uint32_t>(digits, 16);
    if (!number || (digits.size() != 6 && digits.size() != 8)) {
        return failure(ErrorKind::invalid_argument,
                       "--background is '{}'; give #RRGGBB, #RRGGBBAA, black, white, transparent or environment", flag);
    }
    const std::uint32_t bits = digits.size() == 6 ? *number << 8 | 0xFF : *number;
    const auto channel = [&](int shift) { return static_cast<float>(bits >> shift & 0xFF) / 255; };
    return gfx::Colour{gfx::linear_from_srgb(channel(24)), gfx::linear_from_srgb(channel(16)),
                       gfx::linear_from_srgb(channel(8)), channel(0)};
}

Result<std::vector<std::uint32_t>> choose_clips(const Scene& scene, std::string_view flag) {
    if (flag.empty()) return independent_clips(scene);
    const Result<std::uint32_t> clip = find_named(scene.clips, flag, "clip");
    if (!clip && flag == "none") return {};
    return std::vector{LW_TRY(clip)};
}

Result<std::uint32_t> choose_camera(const Pose& pose, std::string_view flag) {
    const Scene& scene = pose.scene();
    const Result<std::uint32_t> camera = find_named(scene.cameras, flag, "camera");
    for (const std::uint32_t index : pose.shown_nodes()) {
        const SceneNode& node = scene.nodes[index];
        if (node.camera && (camera ? *node.camera == *camera : node.name == flag)) return index;
    }
    if (!camera) return std::unexpected(camera.error());
    return failure(ErrorKind::not_found, "no node of the default scene holds camera '{}'", flag);
}

gfx::View view_from(const Pose& pose, std::uint32_t node) {
    return {pose.world_matrices()[node], pose.scene().cameras[*pose.scene().nodes[node].camera]};
}

Result<Device> open_drawing_device(std::string_view name) {
    if (name.empty()) {
        const char* setting = std::getenv("LANEWISE_DEVICE");
        name = setting != nullptr && std::string_view(setting).starts_with("webgpu") ? setting : "webgpu";
    }
    if (name.starts_with("webgpu")) return Device::open(name);
    return failure(ErrorKind::unsupported, "--device is '{}', and only webgpu[:N] draws", name);
}

Result<Scene> read_scene(const SceneFiles& files) {
    if (files.scene.empty() && files.scene_is_optional) return Scene{.stages = {Stage{}}};
    Scene scene = LW_TRY(load_scene(files.scene, {.allow_outside_files = files.allow_outside_files}));
    for (const std::string& warning : scene.warnings) std::fprintf(stderr, "lanewise: warning: %s\n", warning.c_str());
    return scene;
}

Result<OpenScene> open_scene(const SceneFiles& files) {
    auto scene = meanwhile([&] { return read_scene(files); });
    auto panorama = meanwhile([&] { return files.environment.empty() ? Image() : load_image(files.environment); });
    const auto light = [&](const Device& device) -> Result<gfx::Environment> {
        if (files.environment.empty()) return gfx::Environment::studio(device);
        return gfx::Environment::from_panorama(device, LW_TRY(panorama.get())).transform_error([&](const Error& error) {
            return Error(error.kind(), text("{}: {}", files.environment, error.message()));
        });
    };
    const Result<Device> device = open_drawing_device(files.device);
    const Result<gfx::Environment> environment = device.and_then(light);
    // A fault in the scene is the one to report, whatever else failed.
    Scene loaded = LW_TRY(scene.get());
    if (!environment) return std::unexpected(environment.error());
    return OpenScene{*device, *environment, std::move(loaded)};
}

}  // namespace lanewise::cli
