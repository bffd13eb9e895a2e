#pragma once
// Where Lanewise's own programs find their files. Nothing here comes from the build, so an installation can be moved.
// cmake/publish.cmake describes the layout.

#include "installation/running_program.hpp"

#include <filesystem>

namespace lanewise::installation {

/// The installation, or the build folder, that holds the running program.
inline std::filesystem::path prefix() { return running_program().parent_path().parent_path(); }

/// The conda environment with Clang, NVIDIA's tools and wgpu-native. It may no longer exist.
inline std::filesystem::path tools() {
    const std::filesystem::path folder = prefix() / "lib/lanewise";
    std::error_code no_link;
    const std::filesystem::path target = std::filesystem::read_symlink(folder / "tools", no_link);
    const std::filesystem::path environment = no_link ? prefix() : folder / target;
    // On Windows, conda keeps them one folder further down.
    std::error_code ignored;
    return std::filesystem::exists(environment / "Library/bin", ignored) ? environment / "Library" : environment;
}

}  // namespace lanewise::installation
