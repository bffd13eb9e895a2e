#pragma once
// Scratch files for tests.

#include <catch2/catch_test_macros.hpp>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace lanewise::test {

inline std::string read_file(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) FAIL("cannot read " << path);
    std::string contents(std::filesystem::file_size(path), '\0');
    file.read(contents.data(), static_cast<std::streamsize>(contents.size()));
    return contents;
}

/// Creates any missing folders. An existing file is unlinked first, so mappings of it stay whole.
inline void write_file(const std::filesystem::path& path, std::string_view contents) {
    if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path());
    std::filesystem::remove(path);
    std::ofstream file(path, std::ios::binary);
    file.write(contents.data(), static_cast<std::streamsize>(contents.size()));
    if (!file.flush()) FAIL("cannot write " << path);
}

/// A new, empty folder that is removed with all it holds.
class TemporaryFolder {
public:
    TemporaryFolder() {
        std::string pattern = (std::filesystem::temp_directory_path() / "lanewise-test-XXXXXX").string();
        if (::mkdtemp(pattern.data()) == nullptr) FAIL("cannot create " << pattern);
        path_ = pattern;
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(const std::filesystem::path& relative) const { return path_ / relative; }

    /// Returns the file's whole path.
    std::filesystem::path write(const std::filesystem::path& relative, std::string_view contents) const {
        write_file(path_ / relative, contents);
        return path_ / relative;
    }

private:
    std::filesystem::path path_;
};

}  // namespace lanewise::test
