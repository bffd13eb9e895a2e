#pragma once
// A file that is written in place or locked, closed with its owner.

#include <lanewise/result.hpp>

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <utility>

namespace lanewise::llm::hub {

class OpenFile {
public:
    /// Creates the file and its folders if they are absent, and keeps what it holds.
    static Result<OpenFile> open(const std::filesystem::path& path);
    /// Opens the file and waits for its exclusive lock, which ends with this object or with the process.
    static Result<OpenFile> lock(const std::filesystem::path& path, std::string_view waiting_notice);

    OpenFile(OpenFile&& other) noexcept
        : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)), size_(other.size_) {}
    OpenFile& operator=(OpenFile&&) = delete;
    ~OpenFile();

    [[nodiscard]] std::uint64_t size() const { return size_; }
    Result<void> append(std::string_view bytes);
    Result<void> clear();
    /// In lower-case hexadecimal.
    [[nodiscard]] Result<std::string> sha256() const;
    /// Flushes first, so that a crash cannot leave the new name on bytes that never reached the disk.
    Result<void> rename(const std::filesystem::path& target);

private:
    OpenFile(std::filesystem::path path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}
    [[nodiscard]] std::unexpected<Error> system_failure(std::string_view action) const;

    std::filesystem::path path_;
    int descriptor_;
    std::uint64_t size_ = 0;
};

}  // namespace lanewise::llm::hub
