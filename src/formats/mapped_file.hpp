#pragma once

#include <lanewise/result.hpp>

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace lanewise::formats {

/// A regular file, mapped read-only. Copies share the mapping, whose address never changes.
class MappedFile {
public:
    /// Refuses folders, pipes and devices. An empty file gives no bytes.
    static Result<MappedFile> open(const std::filesystem::path& path);

    [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }
    [[nodiscard]] std::string_view characters() const {
        return {reinterpret_cast<const char*>(bytes_.data()), bytes_.size()};
    }
    /// The path as it was given, for messages.
    [[nodiscard]] const std::string& name() const { return name_; }
    /// Keeps the bytes mapped for as long as it lives.
    [[nodiscard]] const std::shared_ptr<const void>& owner() const { return owner_; }
    /// Stops counting the pages read so far as this process's memory. They come back from the page cache if touched.
    void release_pages() const;

private:
    std::string name_;
    std::span<const std::byte> bytes_;
    std::shared_ptr<const void> owner_;
};

}  // namespace lanewise::formats
