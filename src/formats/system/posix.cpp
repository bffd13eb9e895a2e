#if !defined(_WIN32)

#include "formats/system/files.hpp"
#include "formats/system_failure.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace lanewise::formats::system {
namespace {

std::error_code last_error() { return {errno, std::generic_category()}; }

Result<Mapping> map_whole(int descriptor, const std::string& name) {
    struct stat status{};
    if (::fstat(descriptor, &status) != 0) return system_failure(name, "read it", errno);
    if (S_ISDIR(status.st_mode)) return failure(ErrorKind::invalid_argument, "{}: is a folder, not a file", name);
    if (!S_ISREG(status.st_mode)) return failure(ErrorKind::invalid_argument, "{}: is not a regular file", name);
    const auto size = static_cast<std::size_t>(status.st_size);
    if (size == 0) return {};
    void* address = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (address == MAP_FAILED) return system_failure(name, "map it into memory", errno);
    return Mapping{{static_cast<const std::byte*>(address), size},
                   std::shared_ptr<void>(address, [size](void* at) { ::munmap(at, size); })};
}

}  // namespace

Result<Mapping> map_file(const std::filesystem::path& path) {
    // Without O_NONBLOCK, opening a named pipe waits for a writer.
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return system_failure(path.native(), "open it", errno);
    Result<Mapping> mapping = map_whole(descriptor, path.native());
    ::close(descriptor);
    return mapping;
}

#if defined(__linux__)

void release_pages(std::span<const std::byte> bytes) {
    if (!bytes.empty()) ::madvise(const_cast<std::byte*>(bytes.data()), bytes.size(), MADV_DONTNEED);
}

void prefer_huge_pages(void* start, std::size_t bytes) {
    constexpr std::size_t huge_page = 2 << 20;
    if (std::align(huge_page, huge_page, start, bytes)) ::madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

#else

void release_pages(std::span<const std::byte> /*bytes*/) {}
void prefer_huge_pages(void* /*start*/, std::size_t /*bytes*/) {}

#endif

bool can_be_path(std::string_view /*bytes*/) { return true; }
bool is_network_path(std::string_view /*path*/) { return false; }

std::filesystem::path real_path(const std::filesystem::path& path, std::error_code& error) {
    return std::filesystem::canonical(path, error);
}

std::expected<Output, std::error_code> create_new(const std::filesystem::path& path,
                                                  const std::filesystem::path& model) {
    const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0) return std::unexpected(last_error());
    if (struct stat existing{}; ::stat(model.c_str(), &existing) == 0) ::fchmod(descriptor, existing.st_mode & 0777);
    return Output{descriptor};
}

std::error_code write_all(Output file, std::span<const std::byte> bytes) {
    // Apple's systems refuse 2 GiB at once.
    constexpr std::size_t most = 1 << 30;
    while (!bytes.empty()) {
        const ssize_t written = ::write(static_cast<int>(file), bytes.data(), std::min(bytes.size(), most));
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) return last_error();
        bytes = bytes.subspan(static_cast<std::size_t>(written));
    }
    return {};
}

std::error_code flush(Output file) { return ::fsync(static_cast<int>(file)) == 0 ? std::error_code() : last_error(); }
void close(Output file) { ::close(static_cast<int>(file)); }

std::error_code rename_over(const std::filesystem::path& from, const std::filesystem::path& to) {
    return std::rename(from.c_str(), to.c_str()) == 0 ? std::error_code() : last_error();
}

std::uint32_t process_number() { return ::getpid(); }
bool is_terminal(std::FILE* stream) { return ::isatty(::fileno(stream)) != 0; }

}  // namespace lanewise::formats::system

#endif
