#pragma once
// One repository's part of the Hugging Face cache, in the layout that huggingface_hub shares:
//   models--OWNER--REPO/blobs/ETAG             a whole file
//   models--OWNER--REPO/snapshots/COMMIT/NAME  a link to its blob
//   models--OWNER--REPO/refs/main              the last commit that was downloaded
//   models--OWNER--REPO/listings/COMMIT        the hub's list of its files, which huggingface_hub ignores
//   .locks/models--OWNER--REPO/ETAG.lock

#include <lanewise/result.hpp>

#include "llm/hub/listing.hpp"
#include "llm/hub/remote_file.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::llm::hub {

class RepositoryCache {
public:
    RepositoryCache(const std::filesystem::path& root, std::string_view repository);

    [[nodiscard]] std::optional<std::string> main_commit() const;
    [[nodiscard]] Result<void> set_main_commit(std::string_view commit) const;
    /// The main commit, and then the other snapshots that no branch or tag names, newest first.
    [[nodiscard]] std::vector<std::string> main_history() const;

    /// The hub's listing if it was kept, and otherwise the files of the snapshot.
    [[nodiscard]] Listing listing(std::string_view commit) const;
    [[nodiscard]] Result<void> keep_listing(std::string_view commit, std::string_view source) const;

    [[nodiscard]] std::filesystem::path snapshot(std::string_view commit) const;
    /// Puts `file` in the snapshot of `commit`, downloading it unless its blob is here already.
    [[nodiscard]] Result<void> add(HttpClient& client, std::string_view commit, const RemoteFile& file) const;

private:
    std::filesystem::path folder_;
    std::filesystem::path locks_;
};

}  // namespace lanewise::llm::hub
