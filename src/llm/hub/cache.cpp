#include "llm/hub/cache.hpp"

#include "formats/atomic_file.hpp"
#include "formats/mapped_file.hpp"
#include "llm/hub/download.hpp"
#include "llm/hub/open_file.hpp"
#include "message/message.hpp"

#include <map>

namespace lanewise::llm::hub {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> read_reference(const fs::path& path) {
    const auto file = formats::MappedFile::open(path);
    if (!file) return std::nullopt;
    std::string_view commit = file->characters();
    commit = commit.substr(0, commit.find_first_of("\r\n"));
    if (!is_plain_name(commit)) return std::nullopt;
    return std::string(commit);
}

std::vector<fs::path> files_under(const fs::path& folder) {
    std::vector<fs::path> files;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder, error); !error && entry != fs::recursive_directory_iterator();
         entry.increment(error)) {
        if (std::error_code dangling; entry->is_regular_file(dangling)) files.push_back(entry->path());
    }
    return files;
}

}  // namespace

RepositoryCache::RepositoryCache(const fs::path& root, std::string_view repository) {
    const std::size_t slash = repository.find('/');
    const std::string name = text("models--{}--{}", repository.substr(0, slash), repository.substr(slash + 1));
    folder_ = root / name;
    locks_ = root / ".locks" / name;
}

std::optional<std::string> RepositoryCache::main_commit() const { return read_reference(folder_ / "refs/main"); }

std::vector<std::string> RepositoryCache::main_history() const {
    std::set<std::optional<std::string>> named;
    for (const fs::path& reference : files_under(folder_ / "refs")) named.insert(read_reference(reference));
    std::multimap<fs::file_time_type, std::string, std::greater<>> earlier;
    std::error_code error;
    for (fs::directory_iterator entry(folder_ / "snapshots", error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        const std::string commit = entry->path().filename();
        if (!named.contains(commit)) earlier.emplace(entry->last_write_time(error), commit);
    }
    std::vector<std::string> commits;
    if (const std::optional<std::string> main = main_commit()) commits.push_back(*main);
    for (const auto& [time, commit] : earlier) commits.push_back(commit);
    return commits;
}

Listing RepositoryCache::listing(std::string_view commit) const {
    if (const auto kept = formats::MappedFile::open(folder_ / "listings" / commit)) {
        if (Result<Listing> parsed = parse_listing(kept->characters(), kept->name())) return *std::move(parsed);
    }
    Listing present;
    for (const fs::path& file : files_under(snapshot(commit))) {
        const std::string name = file.lexically_relative(snapshot(commit));
        if (is_plain_path(name)) present.files.insert(name);
    }
    return present;
}

Result<void> RepositoryCache::keep_listing(std::string_view commit, std::string_view source) const {
    std::error_code reported_by_the_write;
    if (fs::exists(folder_ / "listings" / commit, reported_by_the_write)) return {};
    fs::create_directories(folder_ / "listings", reported_by_the_write);
    return formats::write_atomically(folder_ / "listings" / commit, source);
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
    fs::create_symlink(blob.lexically_relative(link.parent_path()), link, error);
    // A file system without links holds the file itself in the snapshot.
    if (error) fs::rename(blob, link, error);
    if (error) return failure(ErrorKind::io, "cannot create {}: {}", link.string(), error.message());
    return {};
}

}  // namespace lanewise::llm::hub
