#pragma once
// Invariant: the destination holds either what it held before or all that was written, never a part.

#include "formats/system/files.hpp"

#include <lanewise/result.hpp>

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string_view>

namespace lanewise::formats {

/// Writes to a temporary sibling of the destination. Dropping it without `commit` removes that sibling.
class AtomicFile {
public:
    /// Refuses a destination that exists and is not a regular file. A symbolic link to a file is followed.
    static Result<AtomicFile> create(const std::filesystem::path& destination);

    AtomicFile(AtomicFile&& other) noexcept;
    AtomicFile& operator=(AtomicFile&&) = delete;
    ~AtomicFile();

    /// Appends, with no buffering. After a failure `commit` fails too.
    Result<void> write(std::span<const std::byte> bytes);
    /// Flushes to the disk and renames over the destination.
    Result<void> commit();

private:
    AtomicFile(std::filesystem::path destination, std::filesystem::path temporary, system::Output output);
    void discard();
    /// Discards the file if `error` is one.
    Result<void> check(std::error_code error);

    std::filesystem::path destination_;
    std::filesystem::path temporary_;
    std::optional<system::Output> output_;  ///< Nothing once committed or discarded.
};

Result<void> write_atomically(const std::filesystem::path& destination, std::string_view contents);

}  // namespace lanewise::formats
