#include "llm/hub/remote_file.hpp"

#include "message/message.hpp"

#include <algorithm>
#include <charconv>
#include <ranges>

namespace lanewise::llm::hub {
namespace {

/// Leaves room for a suffix within a file system's 255 bytes.
constexpr std::size_t longest_name = 200;
constexpr std::ptrdiff_t deepest_folder = 8;

std::string_view without_quotes(std::string_view etag) {
    if (etag.starts_with("W/")) etag.remove_prefix(2);
    if (etag.size() >= 2 && etag.starts_with('"') && etag.ends_with('"')) return etag.substr(1, etag.size() - 2);
    return etag;
}

struct Description {
    std::string commit, etag, size;
};

/// A redirect describes its target in X-Linked headers; its own ETag and length are those of the redirect's body.
Result<Description> ask(HttpClient& client, std::string url, std::chrono::seconds timeout) {
    Description found;
    for (int hop = 0; hop <= HttpClient::most_redirects; ++hop) {
        Response response = LW_TRY(client.head(url, timeout));
        if (!response.succeeded() && response.redirect.empty()) return std::unexpected(refusal(response));
        const auto take = [&](std::string& field, std::string_view header) {
            if (field.empty()) field = response.header(header);
        };
        take(found.commit, "x-repo-commit");
        take(found.etag, "x-linked-etag");
        take(found.size, "x-linked-size");
        if (response.succeeded()) {
            take(found.etag, "etag");
            take(found.size, "content-length");
            return found;
        }
        if (!found.commit.empty() && !found.etag.empty() && !found.size.empty()) return found;
        url = std::move(response.redirect);
    }
    return failure(ErrorKind::io, "the server redirects more than {} times", HttpClient::most_redirects);
}

}  // namespace

bool is_plain_name(std::string_view name) {
    const auto allowed = [](char letter) {
        return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
               (letter >= '0' && letter <= '9') || letter == '-' || letter == '_' || letter == '.';
    };
    return !name.empty() && name.size() <= longest_name && name.front() != '.' && std::ranges::all_of(name, allowed);
}

bool is_plain_path(std::string_view path) {
    return !path.empty() && std::ranges::count(path, '/') <= deepest_folder &&
           std::ranges::all_of(std::views::split(path, '/'),
                               [](auto name) { return is_plain_name(std::string_view(name)); });
}

Result<RemoteFile> describe_file(HttpClient& client, std::string_view repository, std::string_view revision,
                                 std::string_view name, std::chrono::seconds timeout) {
    const auto url_at = [&](std::string_view at) {
        return text("{}/{}/resolve/{}/{}", client.settings().endpoint, repository, at, name);
    };
    const Description found = LW_TRY(ask(client, url_at(revision), timeout));
    const auto malformed = [](std::string_view header) {
        return failure(ErrorKind::bad_data, "the server's answer has no valid {}; check HF_ENDPOINT and any proxy",
                       header);
    };
    RemoteFile file{.name = std::string(name),
                    .url = url_at(found.commit),
                    .commit = found.commit,
                    .etag = std::string(without_quotes(found.etag))};
    if (!is_plain_name(file.commit)) return malformed("X-Repo-Commit");
    if (!is_plain_name(file.etag)) return malformed("ETag");
    const char* end = found.size.data() + found.size.size();
    const auto parsed = std::from_chars(found.size.data(), end, file.size);
    if (parsed.ec != std::errc() || parsed.ptr != end) return malformed("Content-Length");
    return file;
}

Error refusal(const Response& response) {
    if (response.status == 404) return {ErrorKind::not_found, "the hub has no such model or file (HTTP 404)"};
    if (response.status == 401 || response.status == 403) {
        return {ErrorKind::io, text("the hub refused (HTTP {}); check the name, and for a private or gated model set "
                                    "HF_TOKEN to a token that has access",
                                    response.status)};
    }
    return {ErrorKind::io, text("the server answered HTTP {}; try again later", response.status)};
}

}  // namespace lanewise::llm::hub
