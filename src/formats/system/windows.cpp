#if defined(_WIN32)

#include "formats/system/files.hpp"
#include "formats/system_failure.hpp"

#include <io.h>
#include <windows.h>

#include <algorithm>
#include <bit>
#include <climits>

namespace lanewise::formats::system {
namespace {

using Handle = std::unique_ptr<void, decltype(&::CloseHandle)>;

/// The usual ones as errno's values, so that a message reads as on other systems.
std::error_code last_error() {
    const std::error_code own(static_cast<int>(::GetLastError()), std::system_category());
    if (own.value() == ERROR_PATH_NOT_FOUND || own.value() == ERROR_INVALID_NAME) {
        return std::make_error_code(std::errc::no_such_file_or_directory);
    }
    for (const std::errc usual : {std::errc::no_such_file_or_directory, std::errc::file_exists,
                                  std::errc::no_space_on_device, std::errc::not_enough_memory}) {
        if (own == usual) return std::make_error_code(usual);
    }
    return own;
}

/// A file or a folder, which others may still write, rename and remove. Null on failure.
Handle open_existing(const std::filesystem::path& path, DWORD access) {
    HANDLE handle = ::CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                                  OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
    return {handle != INVALID_HANDLE_VALUE ? handle : nullptr, ::CloseHandle};
}

}  // namespace

Result<Mapping> map_file(const std::filesystem::path& path) {
    const std::string name = path.string();
    const Handle file = open_existing(path, GENERIC_READ);
    if (!file) return system_failure(name, "open it", last_error());
    if (::GetFileType(file.get()) != FILE_TYPE_DISK) {
        return failure(ErrorKind::invalid_argument, "{}: is not a regular file", name);
    }
    BY_HANDLE_FILE_INFORMATION facts;
    if (::GetFileInformationByHandle(file.get(), &facts) == 0) return system_failure(name, "read it", last_error());
    if ((facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0) {
        return failure(ErrorKind::invalid_argument, "{}: is a folder, not a file", name);
    }
    const std::size_t size = std::uint64_t{facts.nFileSizeHigh} << 32 | facts.nFileSizeLow;
    if (size == 0) return {};
    // A view outlives both handles.
    const Handle section(::CreateFileMappingW(file.get(), nullptr, PAGE_READONLY, 0, 0, nullptr), ::CloseHandle);
    void* address = section ? ::MapViewOfFile(section.get(), FILE_MAP_READ, 0, 0, size) : nullptr;
    if (address == nullptr) return system_failure(name, "map it into memory", last_error());
    return Mapping{{static_cast<const std::byte*>(address), size}, std::shared_ptr<void>(address, ::UnmapViewOfFile)};
}

/// Unlocking pages that were never locked takes them out of the working set.
void release_pages(std::span<const std::byte> bytes) {
    if (!bytes.empty()) ::VirtualUnlock(const_cast<std::byte*>(bytes.data()), bytes.size());
}

void prefer_huge_pages(void* /*start*/, std::size_t /*bytes*/) {}

bool can_be_path(std::string_view bytes) {
    if (bytes.size() > INT_MAX) return false;
    const auto size = static_cast<int>(bytes.size());
    return size == 0 || ::MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, bytes.data(), size, nullptr, 0) != 0;
}

bool is_network_path(std::string_view path) {
    const auto is_separator = [&](std::size_t at) { return at < path.size() && (path[at] == '/' || path[at] == '\\'); };
    // \\host, or the kernel's own \??\UNC\host.
    return is_separator(0) && (is_separator(1) || path.substr(1).starts_with("??"));
}

std::filesystem::path real_path(const std::filesystem::path& path, std::error_code& error) {
    constexpr DWORD longest_path = 32768;
    std::wstring real(longest_path, L'\0');
    const Handle file = open_existing(path, 0);
    const DWORD length = file ? ::GetFinalPathNameByHandleW(file.get(), real.data(), longest_path, 0) : 0;
    error = length == 0 ? last_error() : std::error_code();
    real.resize(length);
    // With its prefix, a path could hold neither '/' nor "..".
    if (real.starts_with(LR"(\\?\UNC\)")) return L'\\' + real.substr(7);
    return real.starts_with(LR"(\\?\)") ? real.substr(4) : real;
}

std::expected<Output, std::error_code> create_new(const std::filesystem::path& path,
                                                  const std::filesystem::path& /*model*/) {
    HANDLE file = ::CreateFileW(path.c_str(), GENERIC_WRITE, 0, nullptr, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, nullptr);
    if (file == INVALID_HANDLE_VALUE) return std::unexpected(last_error());
    return std::bit_cast<Output>(file);
}

std::error_code write_all(Output file, std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const auto wanted = static_cast<DWORD>(std::min<std::size_t>(bytes.size(), 1 << 30));
        DWORD written = 0;
        if (::WriteFile(std::bit_cast<HANDLE>(file), bytes.data(), wanted, &written, nullptr) == 0) return last_error();
        bytes = bytes.subspan(written);
    }
    return {};
}

std::error_code flush(Output file) {
    return ::FlushFileBuffers(std::bit_cast<HANDLE>(file)) != 0 ? std::error_code() : last_error();
}

void close(Output file) { ::CloseHandle(std::bit_cast<HANDLE>(file)); }

std::error_code rename_over(const std::filesystem::path& from, const std::filesystem::path& to) {
    return ::MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) != 0 ? std::error_code() : last_error();
}

std::uint32_t process_number() { return ::GetCurrentProcessId(); }

/// `_isatty` would say so of NUL too.
bool is_terminal(std::FILE* stream) {
    DWORD mode = 0;
    return ::GetConsoleMode(std::bit_cast<HANDLE>(::_get_osfhandle(::_fileno(stream))), &mode) != 0;
}

}  // namespace lanewise::formats::system

#endif
