// `lanewise info`: describes a model, a scene or an image.

#include "cli/command.hpp"
#include "cli/info/reports.hpp"
#include "formats/image/codec.hpp"
#include "formats/letter_case.hpp"
#include "formats/model_format.hpp"
#include "formats/scene/scene_format.hpp"

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <memory>

namespace lanewise::cli {
namespace {

bool has_suffix(const std::filesystem::path& path, std::initializer_list<std::string_view> suffixes) {
    return std::ranges::contains(suffixes, formats::lower_case(path.extension().string()));
}

/// The bytes decide. Where they are of no known kind, the suffix chooses whose complaint is the useful one.
Result<std::string> report_on(const InfoArguments& arguments) {
    const Result<formats::MappedFile> file = formats::MappedFile::open(arguments.file);
    if (!file) return model_report(arguments);
    const std::string_view contents = file->characters();
    if (formats::find_image_codec(contents) != nullptr) return image_report(arguments);
    // A model may begin with a number whose first byte is a brace, so it goes before scenes.
    if (formats::recognise_model_format(*file)) return model_report(arguments);
    const bool other_json = has_suffix(arguments.file, {".json"}) && !contents.contains(R"("asset")");
    if (formats::find_scene_format(contents) != nullptr && !other_json) return scene_report(arguments);
    if (has_suffix(arguments.file, {".gltf", ".glb", ".obj", ".fbx", ".blend"})) return scene_report(arguments);
    if (has_suffix(arguments.file, {".png", ".jpg", ".jpeg", ".webp", ".hdr", ".ktx2"})) return image_report(arguments);
    return model_report(arguments);
}

Result<void> describe(const InfoArguments& arguments) {
    const std::string report = LW_TRY(report_on(arguments));
    if (std::fputs(report.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
        return failure(ErrorKind::io, "cannot write to standard output");
    }
    return {};
}

}  // namespace

Command info_command() {
    const auto arguments = std::make_shared<InfoArguments>();
    return {
        .name = "info",
        .help = "Describe a model, a scene or an image",
        .options = {{.names = "FILE",
                     .help = "A model's file or folder, a scene, or a PNG, JPEG, WebP or Radiance HDR image",
                     .value = &arguments->file,
                     .required = true},
                    {.names = "--json", .help = "Print one JSON object", .value = &arguments->json},
                    {.names = "--allow-outside-files",
                     .help = "Let a scene name files outside its folder",
                     .value = &arguments->allow_outside_files}},
        .run = [arguments] { return describe(*arguments); },
    };
}

}  // namespace lanewise::cli
