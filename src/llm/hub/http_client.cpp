#include "llm/hub/http_client.hpp"

#include "formats/letter_case.hpp"
#include "message/message.hpp"

#include <curl/curl.h>
#include <unistd.h>

#include <array>
#include <cctype>

namespace lanewise::llm::hub {
namespace {

constexpr long connect_timeout_seconds = 10;

/// Where distributions keep their trusted authorities: Debian, Fedora, openSUSE, Alpine.
constexpr std::array system_certificates{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                                         "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};

/// The file built into libcurl comes last: it lacks an organisation's own authorities, and is absent once the library
/// is moved to another machine.
void choose_certificates(CURL* curl, const std::string& named) {
    if (!named.empty()) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, named.c_str());
        return;
    }
    for (const char* file : system_certificates) {
        if (access(file, R_OK) != 0) continue;
        curl_easy_setopt(curl, CURLOPT_CAINFO, file);
        return;
    }
}

/// "scheme://host:port", with no user or password. Empty for a malformed URL.
std::string origin_of(const std::string& url) {
    const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed(curl_url(), curl_url_cleanup);
    if (!parsed || curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) return "";
    const auto part = [&](CURLUPart which) {
        char* value = nullptr;
        curl_url_get(parsed.get(), which, &value, CURLU_NO_DEFAULT_PORT);
        std::string copy = value != nullptr ? value : "";
        curl_free(value);
        return copy;
    };
    const std::string port = part(CURLUPART_PORT);
    return part(CURLUPART_SCHEME) + "://" + part(CURLUPART_HOST) + (port.empty() ? "" : ":" + port);
}

Response response_of(CURL* curl) {
    Response response;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response.status);
    for (curl_header* header = nullptr; (header = curl_easy_nextheader(curl, CURLH_HEADER, -1, header)) != nullptr;) {
        response.headers.emplace(formats::lower_case(header->name), header->value);
    }
    const char* redirect = nullptr;
    curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &redirect);
    if (redirect != nullptr) response.redirect = redirect;
    return response;
}

struct Transfer {
    CURL* curl = nullptr;
    const BodySink* sink = nullptr;
    std::chrono::seconds stall_timeout{};
    std::chrono::steady_clock::time_point last_heard = std::chrono::steady_clock::now();
    std::optional<Response> response;
    Result<void> outcome;
};

std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t count, void* context) {
    Transfer& transfer = *static_cast<Transfer*>(context);
    if (!transfer.response) transfer.response = response_of(transfer.curl);
    if (transfer.sink == nullptr || !transfer.response->succeeded()) return count;
    transfer.outcome = (*transfer.sink)(*transfer.response, {bytes, count});
    transfer.last_heard = std::chrono::steady_clock::now();
    return transfer.outcome ? count : CURL_WRITEFUNC_ERROR;
}

/// libcurl's own speed limit averages over several seconds, so it notices a stall late.
int watch_for_stall(void* context, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    const Transfer& transfer = *static_cast<Transfer*>(context);
    const auto silence = std::chrono::steady_clock::now() - transfer.last_heard;
    return transfer.sink != nullptr && silence > transfer.stall_timeout ? 1 : 0;
}

}  // namespace

std::string_view Response::header(std::string_view name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? std::string_view() : found->second;
}

Result<HttpClient> HttpClient::open(Settings settings) {
    Handle handle(curl_easy_init(), curl_easy_cleanup);
    if (!handle) return failure(ErrorKind::io, "libcurl could not start");
    CURL* curl = handle.get();
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, settings.endpoint.starts_with("https") ? "https" : "http,https");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "lanewise");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, connect_timeout_seconds);
    // Otherwise a timeout still waits for a name server that does not answer.
    curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, 512L * 1024);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, watch_for_stall);
    choose_certificates(curl, settings.certificates);
    return HttpClient(std::move(settings), std::move(handle));
}

Result<Response> HttpClient::head(const std::string& url, std::chrono::seconds timeout) {
    curl_easy_setopt(handle_.get(), CURLOPT_NOBODY, 1L);
    curl_easy_setopt(handle_.get(), CURLOPT_RANGE, nullptr);
    curl_easy_setopt(handle_.get(), CURLOPT_TIMEOUT, static_cast<long>(timeout.count()));
    return perform(url, nullptr);
}

Result<Response> HttpClient::get(std::string url, std::uint64_t offset, const BodySink& sink,
                                 std::chrono::seconds timeout) {
    const std::string range = text("{}-", offset);
    curl_easy_setopt(handle_.get(), CURLOPT_HTTPGET, 1L);
    curl_easy_setopt(handle_.get(), CURLOPT_RANGE, offset > 0 ? range.c_str() : nullptr);
    curl_easy_setopt(handle_.get(), CURLOPT_TIMEOUT, static_cast<long>(timeout.count()));
    for (int hop = 0; hop <= most_redirects; ++hop) {
        Response response = LW_TRY(perform(url, &sink));
        if (response.redirect.empty()) return response;
        url = std::move(response.redirect);
    }
    return failure(ErrorKind::io, "{} redirects more than {} times", origin_of(url), most_redirects);
}

Result<Response> HttpClient::perform(const std::string& url, const BodySink* sink) {
    CURL* curl = handle_.get();
    const std::string origin = origin_of(url);
    // Sizes and offsets count the file's own bytes, so nothing may be compressed on the way.
    const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
        curl_slist_append(nullptr, "Accept-Encoding: identity"), curl_slist_free_all);
    if (headers && !settings_.token.empty() && origin == origin_of(settings_.endpoint)) {
        curl_slist_append(headers.get(), ("Authorization: Bearer " + settings_.token).c_str());
    }

    Transfer transfer{.curl = curl, .sink = sink, .stall_timeout = settings_.stall_timeout};
    std::array<char, CURL_ERROR_SIZE> cause{};
    curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &transfer);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause.data());
    const CURLcode code = curl_easy_perform(curl);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, nullptr);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 1L);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, nullptr);

    LW_TRY(transfer.outcome);
    if (code == CURLE_OK) return response_of(curl);
    if (code == CURLE_ABORTED_BY_CALLBACK) {
        return failure(ErrorKind::io, "{} sent nothing for {} s (HF_HUB_DOWNLOAD_TIMEOUT sets this limit)", origin,
                       settings_.stall_timeout.count());
    }
    const bool untrusted = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE;
    return failure(ErrorKind::io, "the connection to {} failed: {}{}", origin,
                   cause[0] != '\0' ? cause.data() : curl_easy_strerror(code),
                   untrusted ? " (CURL_CA_BUNDLE or SSL_CERT_FILE names the file of trusted authorities)" : "");
}

}  // namespace lanewise::llm::hub
