#pragma once

#include "formats/scene/linked_files.hpp"

#include <map>
#include <string>

namespace lanewise::formats::obj {

struct FoundFile {
    MappedFile file;
    std::string folder;  ///< From the scene's, ending in a slash unless it is empty.
};

/// Finds the files that OBJ and MTL name, which often do so by a path on the author's Windows machine.
class FileSearch {
public:
    explicit FileSearch(LinkedFiles& files) : files_(files) {}

    /// Tries the path from `folder`, with either slash and in any letter case; and then its last part alone, there and
    /// in `textures`. The error is that of the path as written.
    Result<FoundFile> find(const std::string& folder, std::string_view written);

private:
    /// `path` with each part in the case that it has on disk.
    std::string respelt(const std::string& path);

    LinkedFiles& files_;
    std::map<std::filesystem::path, std::map<std::string, std::string>> listings_;  ///< Lower case to actual.
};

}  // namespace lanewise::formats::obj
