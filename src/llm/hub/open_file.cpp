#include "llm/hub/open_file.hpp"

#include "message/message.hpp"

#include <fcntl.h>
#include <openssl/evp.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <vector>

namespace lanewise::llm::hub {

Result<OpenFile> OpenFile::open(const std::filesystem::path& path) {
    std::error_code error;
    std::filesystem::create_directories(path.parent_path(), error);
    if (error) {
        return failure(ErrorKind::io, "cannot create {}: {}; HF_HOME chooses another cache",
                       path.parent_path().string(), error.message());
    }
    OpenFile file(path, ::open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0666));
    struct stat status{};
    if (file.descriptor_ < 0 || fstat(file.descriptor_, &status) != 0) return file.system_failure("open");
    file.size_ = static_cast<std::uint64_t>(status.st_size);
    return file;
}

Result<OpenFile> OpenFile::lock(const std::filesystem::path& path, std::string_view waiting_notice) {
    while (true) {
        OpenFile file = LW_TRY(open(path));
        if (flock(file.descriptor_, LOCK_EX | LOCK_NB) != 0) {
            if (errno != EWOULDBLOCK) return file.system_failure("lock");
            std::fputs(text("{}\n", waiting_notice).c_str(), stderr);
            while (flock(file.descriptor_, LOCK_EX) != 0) {
                if (errno != EINTR) return file.system_failure("lock");
            }
        }
        // Other clients delete a lock's file as they release it, and a lock on a deleted file excludes nobody.
        struct stat status{};
        if (fstat(file.descriptor_, &status) != 0) return file.system_failure("lock");
        if (status.st_nlink > 0) return file;
    }
}

OpenFile::~OpenFile() {
    if (descriptor_ >= 0) close(descriptor_);
}

Result<void> OpenFile::append(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) return system_failure("write");
        bytes.remove_prefix(static_cast<std::size_t>(written));
        size_ += static_cast<std::uint64_t>(written);
    }
    return {};
}

Result<void> OpenFile::clear() {
    if (ftruncate(descriptor_, 0) != 0) return system_failure("empty");
    size_ = 0;
    return {};
}

Result<std::string> OpenFile::sha256() const {
    const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> hash(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    if (!hash || EVP_DigestInit_ex(hash.get(), EVP_sha256(), nullptr) != 1) {
        return failure(ErrorKind::unsupported, "OpenSSL offers no SHA-256");
    }
    std::vector<char> block(std::size_t{1} << 20);
    for (off_t offset = 0;;) {
        const ssize_t count = pread(descriptor_, block.data(), block.size(), offset);
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) return system_failure("read");
        if (count == 0) break;
        EVP_DigestUpdate(hash.get(), block.data(), static_cast<std::size_t>(count));
        offset += count;
    }
    std::array<unsigned char, 32> digest{};
    EVP_DigestFinal_ex(hash.get(), digest.data(), nullptr);
    std::string digits;
    for (const unsigned byte : digest) digits += text("{:02x}", byte);
    return digits;
}

Result<void> OpenFile::rename(const std::filesystem::path& target) {
    if (fsync(descriptor_) != 0) return system_failure("write");
    if (std::rename(path_.c_str(), target.c_str()) != 0) return system_failure("rename");
    path_ = target;
    return {};
}

std::unexpected<Error> OpenFile::system_failure(std::string_view action) const {
    const std::string cause = std::generic_category().message(errno);
    return failure(ErrorKind::io, "cannot {} {}: {}", action, path_.string(), cause);
}

}  // namespace lanewise::llm::hub
