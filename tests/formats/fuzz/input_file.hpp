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
    // ext4 writes a file through to the disk when it is closed after truncation, which takes milliseconds.
    std::filesystem::remove(folder / name);
    std::ofstream(folder / name, std::ios::binary) << contents;
    return folder / name;
}

}  // namespace lanewise::test
