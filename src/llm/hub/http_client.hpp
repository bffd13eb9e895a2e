#pragma once
// HTTP requests to the hub and to wherever it redirects.
// Invariant: the token goes only to the endpoint's own scheme, host and port, and https never falls back to http.

#include <lanewise/result.hpp>

#include "llm/hub/settings.hpp"

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace lanewise::llm::hub {

struct Response {
    long status = 0;
    std::map<std::string, std::string, std::less<>> headers;  ///< By lower-case name.
    std::string redirect;                                     ///< An absolute URL, or empty.

    /// Empty if absent.
    [[nodiscard]] std::string_view header(std::string_view name) const;
    [[nodiscard]] bool succeeded() const { return status == 200 || status == 206; }
};

/// Takes each run of bytes of a successful response's body. An error ends the request.
using BodySink = std::function<Result<void>(const Response&, std::string_view bytes)>;

class HttpClient {
public:
    static constexpr int most_redirects = 10;

    static Result<HttpClient> open(Settings settings);

    /// Does not follow a redirect, because the hub describes a file in the redirect's own headers.
    Result<Response> head(const std::string& url, std::chrono::seconds timeout);
    /// Asks for the bytes from `offset` on, and follows redirects. The server may ignore the offset. With no `timeout`,
    /// only a stall ends the request.
    Result<Response> get(std::string url, std::uint64_t offset, const BodySink& sink,
                         std::chrono::seconds timeout = {});

    [[nodiscard]] const Settings& settings() const { return settings_; }

private:
    using Handle = std::unique_ptr<void, void (*)(void*)>;

    HttpClient(Settings settings, Handle handle) : settings_(std::move(settings)), handle_(std::move(handle)) {}
    Result<Response> perform(const std::string& url, const BodySink* sink);

    Settings settings_;
    Handle handle_;
};

}  // namespace lanewise::llm::hub
