#include "llm/hub/cache.hpp"

#include "formats/atomic_file.hpp"
#include "formats/mapped_file.hpp"
#include "llm/hub/download.hpp"
#include "llm/hub/open_file.hpp"
#include "message/message.hpp"

namespace lanewise::llm::hub {

namespace fs = std::filesystem;

RepositoryCache::RepositoryCache(const fs::path& root, std::string_view repository) {
    const std::size_t slash = repository.find('/');
    const std::string name = text("models--{}--{}", repository.substr(0, slash), repository.substr(slash + 1));
    folder_ = root / name;
    locks_ = root / ".locks" / name;
}

std::optional<std::string> RepositoryCache::main_commit() const {
    const auto file = formats::MappedFile::open(folder_ / "refs/main");
    if (!file) return std::nullopt;
    std::string_view commit = file->characters();
    commit = commit.substr(0, commit.find_first_of("\r\n"));
    if (!is_plain_name(commit)) return std::nullopt;
    return std::string(commit);
}

Result<void> RepositoryCache::set_main_commit(std::string_view commit) const {
    if (main_commit() == commit) return {};
    std::error_code reported_by_the_write;
    fs::create_directories(folder_ / "refs", reported_by_the_write);
    return formats::write_atomically(folder_ / "refs/main", commit);
}

fs::path RepositoryCache::snapshot(std::string_view commit) const { return folder_ / "snapshots" / commit; }

Result<void> RepositoryCache::add(HttpClient& client, std::string_view commit, const RemoteFile& file) const {
    const OpenFile lock = LW_TRY(
        OpenFile::lock(locks_ / (file.etag + ".lock"), text("waiting for another process to download {}", file.name)));
    const fs::path blob = folder_ / "blobs" / file.etag;
    const fs::path link = snapshot(commit) / file.name;
    std::error_code error;
    if (fs::file_size(link, error) == file.size && !error) return {};
    if (fs::file_size(blob, error) != file.size || error) LW_TRY(download(client, file, blob));

    fs::create_directories(link.parent_path(), error);
    fs::remove(link, error);
    fs::create_symlink(fs::path("../../blobs") / file.etag, link, error);
    // A file system without links holds the file itself in the snapshot.
    if (error) fs::rename(blob, link, error);
    if (error) return failure(ErrorKind::io, "cannot create {}: {}", link.string(), error.message());
    return {};
}

}  // namespace lanewise::llm::hub
