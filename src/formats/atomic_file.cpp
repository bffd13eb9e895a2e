#include "formats/atomic_file.hpp"

#include "formats/system_failure.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <utility>

namespace lanewise::formats {

AtomicFile::AtomicFile(std::filesystem::path destination, std::filesystem::path temporary, int descriptor)
    : destination_(std::move(destination)), temporary_(std::move(temporary)), descriptor_(descriptor) {}

AtomicFile::AtomicFile(AtomicFile&& other) noexcept
    : destination_(std::move(other.destination_)),
      temporary_(std::move(other.temporary_)),
      descriptor_(std::exchange(other.descriptor_, -1)) {}

AtomicFile::~AtomicFile() { discard(); }

void AtomicFile::discard() {
    if (descriptor_ < 0) return;
    ::close(std::exchange(descriptor_, -1));
    ::unlink(temporary_.c_str());
}

Result<AtomicFile> AtomicFile::create(const std::filesystem::path& destination) {
    std::filesystem::path target = destination;
    struct stat existing{};
    const bool replaces = ::stat(destination.c_str(), &existing) == 0;
    if (replaces && !S_ISREG(existing.st_mode)) {
        return failure(ErrorKind::invalid_argument, "{}: cannot write it: not a regular file", destination.string());
    }
    if (replaces) {
        std::error_code error;
        target = std::filesystem::canonical(destination, error);
        if (error) return system_failure(destination.string(), "write it", error.value());
    }

    static std::atomic<unsigned> serial = 0;
    while (true) {
        // The name does not include the destination's, which may already be as long as a name can be.
        auto temporary = target.parent_path() / text(".lanewise-{}-{}.partial", ::getpid(), serial++);
        const int descriptor = ::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor < 0 && errno == EEXIST) continue;
        if (descriptor < 0) return system_failure(destination.string(), "write it", errno);
        if (replaces) ::fchmod(descriptor, existing.st_mode & 0777);
        return AtomicFile(std::move(target), std::move(temporary), descriptor);
    }
}

Result<void> AtomicFile::write(std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
        if (written < 0) {
            const int code = errno;
            if (code == EINTR) continue;
            discard();
            return system_failure(destination_.string(), "write it", code);
        }
        bytes = bytes.subspan(static_cast<std::size_t>(written));
    }
    return {};
}

Result<void> AtomicFile::commit() {
    if (::fsync(descriptor_) != 0 || std::rename(temporary_.c_str(), destination_.c_str()) != 0) {
        const int code = errno;
        discard();
        return system_failure(destination_.string(), "write it", code);
    }
    ::close(std::exchange(descriptor_, -1));
    return {};
}

Result<void> write_atomically(const std::filesystem::path& destination, std::string_view contents) {
    AtomicFile file = LW_TRY(AtomicFile::create(destination));
    LW_TRY(file.write(std::as_bytes(std::span(contents))));
    return file.commit();
}

}  // namespace lanewise::formats
