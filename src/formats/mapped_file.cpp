#include "formats/mapped_file.hpp"

#include "formats/system_failure.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace lanewise::formats {
namespace {

Result<std::span<std::byte>> map_whole(int descriptor, const std::string& name) {
    struct stat status{};
    if (::fstat(descriptor, &status) != 0) return system_failure(name, "read it", errno);
    if (S_ISDIR(status.st_mode)) return failure(ErrorKind::invalid_argument, "{}: is a folder, not a file", name);
    if (!S_ISREG(status.st_mode)) return failure(ErrorKind::invalid_argument, "{}: is not a regular file", name);
    const auto size = static_cast<std::size_t>(status.st_size);
    if (size == 0) return {};
    void* address = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (address == MAP_FAILED) return system_failure(name, "map it into memory", errno);
    return std::span(static_cast<std::byte*>(address), size);
}

}  // namespace

Result<MappedFile> MappedFile::open(const std::filesystem::path& path) {
    MappedFile file;
    file.name_ = path.string();
    // Without O_NONBLOCK, opening a named pipe waits for a writer.
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return system_failure(file.name_, "open it", errno);
    const auto mapping = map_whole(descriptor, file.name_);
    ::close(descriptor);
    const std::span<std::byte> bytes = LW_TRY(mapping);
    file.bytes_ = bytes;
    if (!bytes.empty()) {
        file.owner_ = std::shared_ptr<void>(bytes.data(), [size = bytes.size()](void* at) { ::munmap(at, size); });
    }
    return file;
}

void MappedFile::release_pages() const {
    if (!bytes_.empty()) ::madvise(const_cast<std::byte*>(bytes_.data()), bytes_.size(), MADV_DONTNEED);
}

}  // namespace lanewise::formats
