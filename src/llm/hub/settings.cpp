#include "llm/hub/settings.hpp"

#include "formats/letter_case.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>

namespace lanewise::llm::hub {
namespace {

/// Without the white space around it, which a pasted value often has. Empty if unset.
std::string variable(const char* name) {
    const char* found = std::getenv(name);
    const std::string value = found != nullptr ? found : "";
    constexpr std::string_view space = " \t\r\n";
    const std::size_t first = value.find_first_not_of(space);
    return first == std::string::npos ? "" : value.substr(first, value.find_last_not_of(space) + 1 - first);
}

std::filesystem::path folder_variable(const char* name) {
    const std::string value = variable(name);
    return value.starts_with("~/") ? variable("HOME") + value.substr(1) : value;
}

Result<std::filesystem::path> cache_folder() {
    if (auto cache = folder_variable("HF_HUB_CACHE"); !cache.empty()) return cache;
    if (auto home = folder_variable("HF_HOME"); !home.empty()) return home / "hub";
    if (auto caches = folder_variable("XDG_CACHE_HOME"); !caches.empty()) return caches / "huggingface/hub";
    if (auto home = folder_variable("HOME"); !home.empty()) return home / ".cache/huggingface/hub";
    return failure(ErrorKind::not_found, "there is no home folder to keep models in; set HF_HOME");
}

bool is_on(const char* name) {
    const std::string value = formats::lower_case(variable(name));
    return value == "1" || value == "on" || value == "yes" || value == "true";
}

std::chrono::seconds timeout(const char* name) {
    constexpr long long usual = 10;
    constexpr long long longest = 600;
    const std::string value = variable(name);
    long long seconds = usual;
    std::from_chars(value.data(), value.data() + value.size(), seconds);
    return std::chrono::seconds(std::clamp(seconds, 1LL, longest));
}

}  // namespace

Result<Settings> read_settings() {
    Settings settings{.endpoint = variable("HF_ENDPOINT"),
                      .token = variable("HF_TOKEN"),
                      .offline = is_on("HF_HUB_OFFLINE"),
                      .answer_timeout = timeout("HF_HUB_ETAG_TIMEOUT"),
                      .stall_timeout = timeout("HF_HUB_DOWNLOAD_TIMEOUT"),
                      .certificates = variable("CURL_CA_BUNDLE")};
    settings.cache = LW_TRY(cache_folder());
    if (settings.certificates.empty()) settings.certificates = variable("SSL_CERT_FILE");
    if (settings.endpoint.empty()) settings.endpoint = "https://huggingface.co";
    while (settings.endpoint.ends_with('/')) settings.endpoint.pop_back();
    if (!settings.endpoint.starts_with("https://") && !settings.endpoint.starts_with("http://")) {
        return failure(ErrorKind::invalid_argument, "HF_ENDPOINT is '{}', but must begin with https:// or http://",
                       settings.endpoint);
    }
    if (!std::ranges::all_of(settings.token, [](char letter) { return letter > ' ' && letter <= '~'; })) {
        return failure(ErrorKind::invalid_argument, "HF_TOKEN holds a character that no token has; set it again");
    }
    return settings;
}

}  // namespace lanewise::llm::hub
