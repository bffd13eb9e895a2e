#pragma once
// What the hub says about one file of a repository.

#include <lanewise/result.hpp>

#include "llm/hub/http_client.hpp"

#include <cstdint>
#include <string>
#include <string_view>

namespace lanewise::llm::hub {

/// `commit` and `etag` are plain names, safe to use in a path.
struct RemoteFile {
    std::string name;
    std::string url;  ///< Names the commit, so that a later push cannot change the bytes.
    std::string commit;
    std::string etag;
    std::uint64_t size = 0;
};

/// True for letters, digits, '-', '_' and '.', not led by a dot: one component of both a URL and a path.
bool is_plain_name(std::string_view name);
/// True for a few plain names joined by '/'.
bool is_plain_path(std::string_view path);

/// Fails with ErrorKind::not_found exactly when the hub has no such file.
Result<RemoteFile> describe_file(HttpClient& client, std::string_view repository, std::string_view revision,
                                 std::string_view name, std::chrono::seconds timeout);

/// The error that an unsuccessful status stands for.
Error refusal(const Response& response);

}  // namespace lanewise::llm::hub
