#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace lanewise::cli {

struct ProjectFile {
    std::string name;
    std::string contents;
};

/// The files that `lanewise new` writes. Needs: a `name` that CMake takes for a target with no quotes.
std::vector<ProjectFile> starter_project(const std::string& name, const std::filesystem::path& prefix,
                                         const std::filesystem::path& tools);

}  // namespace lanewise::cli
