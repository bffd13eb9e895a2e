#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string_view>

namespace lanewise::test {

/// Puts `contents` in a file of this process's own, under the working folder.
inline std::filesystem::path input_file(std::string_view name, std::string_view contents) {
    static const std::filesystem::path folder = "input-" + std::to_string(::getpid());
    std::filesystem::create_directory(folder);
    std::ofstream(folder / name, std::ios::binary) << contents;
    return folder / name;
}

}  // namespace lanewise::test
