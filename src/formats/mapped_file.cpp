#include "formats/mapped_file.hpp"

#include "formats/system/files.hpp"
#include "runtime/host/system.hpp"

#include <map>
#include <tuple>

namespace lanewise::formats {
namespace {

/// In a browser, mapping a file copies it, so all who hold the same file at once share one copy. There is one thread.
Result<system::Mapping> share_copy(const std::filesystem::path& path) {
    struct Copy {
        std::span<const std::byte> bytes;
        std::weak_ptr<const void> owner;
    };
    static std::map<std::tuple<std::filesystem::path, std::filesystem::file_time_type, std::uintmax_t>, Copy> copies;
    std::erase_if(copies, [](const auto& entry) { return entry.second.owner.expired(); });

    std::error_code reported_by_the_open;
    Copy& copy = copies[{system::real_path(path, reported_by_the_open),
                         std::filesystem::last_write_time(path, reported_by_the_open),
                         std::filesystem::file_size(path, reported_by_the_open)}];
    if (auto owner = copy.owner.lock()) return system::Mapping{copy.bytes, std::move(owner)};
    system::Mapping mapping = LW_TRY(system::map_file(path));
    copy = {mapping.bytes, mapping.owner};
    return mapping;
}

}  // namespace

Result<MappedFile> MappedFile::open(const std::filesystem::path& path) {
    system::Mapping mapping = LW_TRY(host::is_browser ? share_copy(path) : system::map_file(path));
    MappedFile file;
    file.name_ = path.string();
    file.bytes_ = mapping.bytes;
    file.owner_ = std::move(mapping.owner);
    return file;
}

void MappedFile::release_pages() const { system::release_pages(bytes_); }

}  // namespace lanewise::formats
