#pragma once
// Opens the files that a scene names.
// Invariant: nothing here reaches the network, nor, unless allowed, a file whose real path is outside the folder.

#include "formats/mapped_file.hpp"
#include "formats/scene/budget.hpp"

#include <filesystem>
#include <map>
#include <optional>

namespace lanewise::formats {

/// Whether text from a scene may be made into a path and looked up.
bool is_local_name(std::string_view path);

/// A file that is absent, on the network, or has no folder to be sought in is `not_found`. One outside the folder is
/// `invalid_argument`, whether or not it exists. Errors do not name the scene.
class LinkedFiles {
public:
    LinkedFiles(std::optional<std::filesystem::path> folder, bool allow_outside, Budget& budget)
        : folder_(std::move(folder)), allow_outside_(allow_outside), budget_(budget) {}

    /// A path from the folder, just as written. A file is mapped once, and stays so while this lives.
    Result<MappedFile> open(std::string_view path);
    /// Tries it percent-decoded, then as written, and then each with its backslashes as slashes.
    Result<MappedFile> open_uri(std::string_view uri);

    [[nodiscard]] const std::optional<std::filesystem::path>& folder() const { return folder_; }
    /// Whether a file or a folder, by its path from the scene's, exists and is not out of bounds.
    [[nodiscard]] bool may_read(const std::filesystem::path& path) const;

private:
    [[nodiscard]] Result<std::filesystem::path> resolve(std::string_view path) const;

    std::optional<std::filesystem::path> folder_;
    bool allow_outside_;
    Budget& budget_;
    std::map<std::filesystem::path, MappedFile> opened_;
};

/// A `%` without two hexadecimal digits after it stays.
std::string percent_decoded(std::string_view uri);

}  // namespace lanewise::formats
