#pragma once

#include "formats/system_failure.hpp"

#include <cstdlib>
#include <filesystem>
#include <utility>

namespace lanewise::cli {

/// A new private folder, removed with its contents when this is dropped.
class ScratchFolder {
public:
    static Result<ScratchFolder> create_in(const std::filesystem::path& parent) {
        std::string name = parent / "lanewise-XXXXXX";
        if (mkdtemp(name.data()) == nullptr) return formats::system_failure(parent.string(), "write in it", errno);
        return ScratchFolder(name);
    }

    static Result<ScratchFolder> create() {
        const char* named = std::getenv("TMPDIR");
        return create_in(named != nullptr && *named == '/' ? named : "/tmp");
    }

    ScratchFolder(ScratchFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
    ScratchFolder& operator=(ScratchFolder&&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
    }

    std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

private:
    explicit ScratchFolder(std::filesystem::path path) : path_(std::move(path)) {}

    std::filesystem::path path_;
};

}  // namespace lanewise::cli
