#pragma once
// All that the formats ask of the operating system, beyond <filesystem>. This folder has a file for each kind.
// Narrow paths are UTF-8: always with MinGW's libstdc++, and with Microsoft's library given cmake/cross/utf8.manifest.

#include <lanewise/result.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <expected>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>
#include <system_error>

namespace lanewise::formats::system {

struct Mapping {
    std::span<const std::byte> bytes;
    std::shared_ptr<const void> owner;  ///< Null for an empty file.
};

/// Read-only. Refuses folders, pipes and devices.
Result<Mapping> map_file(const std::filesystem::path& path);
/// Hints, which a system may ignore. The first is for a whole mapping, and the second for memory not yet touched.
void release_pages(std::span<const std::byte> bytes);
void prefer_huge_pages(void* start, std::size_t bytes);

/// Whether a path can be made of these bytes. Where it cannot, making one throws.
bool can_be_path(std::string_view bytes);
/// Whether merely looking the path up could reach another machine.
bool is_network_path(std::string_view path);
/// As std::filesystem::canonical, which follows no links under MinGW.
std::filesystem::path real_path(const std::filesystem::path& path, std::error_code& error);

enum class Output : std::intptr_t {};

/// Fails if the file exists. It gets the permissions of `model`, if that exists and the system has such.
std::expected<Output, std::error_code> create_new(const std::filesystem::path& path,
                                                  const std::filesystem::path& model);
std::error_code write_all(Output file, std::span<const std::byte> bytes);
/// As far as the disk.
std::error_code flush(Output file);
void close(Output file);
/// In one step, which may take the place of another file.
std::error_code rename_over(const std::filesystem::path& from, const std::filesystem::path& to);
std::uint32_t process_number();

bool is_terminal(std::FILE* stream);

}  // namespace lanewise::formats::system
