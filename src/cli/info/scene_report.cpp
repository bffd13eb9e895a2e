#include <lanewise/scene.hpp>

#include "cli/info/reports.hpp"
#include "formats/json_text.hpp"

#include <cstdio>

namespace lanewise::cli {
namespace {

using formats::json_string;
using formats::printable;

template <class Spell>
std::string comma_separated(const auto& items, const Spell& spell) {
    std::string joined;
    for (const auto& item : items) joined += (&item == &items.front() ? "" : ", ") + spell(item);
    return joined;
}

std::vector<std::pair<std::string_view, std::uint64_t>> counts_of(const Pose& pose) {
    const Scene& scene = pose.scene();
    return {
        {"triangles", pose.triangle_count()}, {"scenes", scene.stages.size()},       {"nodes", scene.nodes.size()},
        {"meshes", scene.meshes.size()},      {"materials", scene.materials.size()}, {"images", scene.images.size()},
        {"cameras", scene.cameras.size()},    {"lights", scene.lights.size()},       {"skins", scene.skins.size()}};
}

/// Nothing if no part is drawn, or the numbers overflow, which JSON could not hold.
std::optional<Bounds> finite_bounds(const Pose& pose) {
    const Bounds bounds = pose.bounds();
    if (bounds.min * 0.F + bounds.max * 0.F != Vector3(0)) return std::nullopt;
    return bounds;
}

std::string as_json(const Pose& pose) {
    const Scene& scene = pose.scene();
    const auto string_or_null = [](const std::string& value) { return value.empty() ? "null" : json_string(value); };
    const auto point = [](Vector3 at) { return text("[{}, {}, {}]", at.x, at.y, at.z); };
    const auto clip = [](const Clip& item) {
        return text(R"({{"name": {}, "duration": {}}})", json_string(item.name), item.duration);
    };
    std::string json = text(R"({{"format": {}, "generator": {}, "copyright": {})", json_string(scene.format),
                            string_or_null(scene.generator), string_or_null(scene.copyright));
    for (const auto& [name, count] : counts_of(pose)) json += text(R"(, "{}": {})", name, count);
    const std::optional<Bounds> box = finite_bounds(pose);
    return json + text(R"(, "bounds": {}, "animations": [{}], "extensions": [{}], "warnings": [{}]}})"
                       "\n",
                       box ? text(R"({{"min": {}, "max": {}}})", point(box->min), point(box->max)) : "null",
                       comma_separated(scene.clips, clip), comma_separated(scene.extensions, json_string),
                       comma_separated(scene.warnings, json_string));
}

std::string as_table(const Pose& pose) {
    const Scene& scene = pose.scene();
    std::string table = info_row("format", scene.format);
    if (!scene.generator.empty()) table += info_row("generator", printable(scene.generator));
    if (!scene.copyright.empty()) table += info_row("copyright", printable(scene.copyright));
    for (const auto& [name, count] : counts_of(pose)) table += info_row(name, text("{}", count));
    if (const std::optional<Bounds> box = finite_bounds(pose)) {
        table += info_row("size", text("{:.4g} x {:.4g} x {:.4g}", box->size().x, box->size().y, box->size().z));
    }
    table += info_row("animations", text("{}", scene.clips.size()));
    for (std::size_t index = 0; index < scene.clips.size(); ++index) {
        const Clip& clip = scene.clips[index];
        table += info_row(text("  {}", index),
                          text("{:.4g} s{}{}", clip.duration, clip.name.empty() ? "" : ", ", printable(clip.name)));
    }
    if (!scene.extensions.empty()) table += info_row("extensions", comma_separated(scene.extensions, printable));
    return table;
}

}  // namespace

Result<std::string> scene_report(const InfoArguments& arguments) {
    const Scene scene = LW_TRY(load_scene(arguments.file, {.allow_outside_files = arguments.allow_outside_files}));
    for (const std::string& warning : scene.warnings) std::fprintf(stderr, "lanewise: warning: %s\n", warning.c_str());
    const Pose pose = LW_TRY(Pose::create(scene));
    return arguments.json ? as_json(pose) : as_table(pose);
}

}  // namespace lanewise::cli
