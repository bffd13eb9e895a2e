#pragma once
// What the reader of any scene format works with.

#include <lanewise/scene.hpp>

#include "formats/image/codec.hpp"
#include "formats/scene/budget.hpp"
#include "formats/scene/linked_files.hpp"

#include <map>

namespace lanewise::formats {

class SceneBuilder {
public:
    /// `options` must outlive it.
    SceneBuilder(std::string_view file, std::optional<std::filesystem::path> folder, const SceneOptions& options)
        : file(file),
          budget(options),
          files(std::move(folder), options.allow_outside_files, budget),
          options_(options) {}

    const std::string file;              ///< What errors and warnings begin with.
    const MappedFile* source = nullptr;  ///< Null for a scene in memory.
    Budget budget;
    LinkedFiles files;
    Scene scene;

    /// Those after the first 100 are only counted.
    void warn(std::string message);

    /// Checks an image's header and pays for its pixels, which `decode_images` will put in `scene.images[slot]`. Gives
    /// the slot to use, which is an earlier one for the same bytes, or nothing, with a warning, for an unknown format.
    Result<std::optional<std::uint32_t>> add_image(std::uint32_t slot, std::span<const std::byte> bytes,
                                                   std::string place);
    /// Decodes them side by side. A reader calls it last, while the images' bytes are still alive.
    Result<void> decode_images();

    /// Checks the structure, and how much the scene draws, and adds the tangents that it lacks.
    Result<Scene> finish() &&;

private:
    struct PendingImage {
        std::uint32_t slot;
        std::span<const std::byte> bytes;
        std::string place;
        ImageHeader header;
    };

    const SceneOptions& options_;
    std::size_t warnings_left_out_ = 0;
    std::vector<PendingImage> pending_;
    std::map<std::pair<const std::byte*, std::size_t>, std::uint32_t> slots_;
};

}  // namespace lanewise::formats
