#include "cli/server/access.hpp"

#include <algorithm>

namespace lanewise::cli::server {
namespace {

/// In a time that does not tell where they differ.
bool is_same_secret(std::string_view given, std::string_view secret) {
    if (given.size() != secret.size()) return false;
    volatile unsigned differences = 0;
    for (std::size_t at = 0; at < secret.size(); ++at) differences = differences | (given[at] ^ secret[at]);
    return differences == 0;
}

}  // namespace

bool is_loopback(std::string_view authority) {
    if (authority == "::1" || authority.starts_with("[::1]")) return true;
    const std::string_view name = authority.substr(0, authority.find(':'));
    return name == "localhost" ||
           (name.starts_with("127.") && name.find_first_not_of("0123456789.") == std::string_view::npos);
}

bool allows_origin(const Settings& settings, std::string_view origin) {
    return std::ranges::any_of(settings.origins,
                               [&](std::string_view allowed) { return allowed == "*" || allowed == origin; });
}

std::optional<Fault> check_origin(const Settings& settings, std::string_view origin, std::string_view host) {
    if (origin.empty() || allows_origin(settings, origin)) return std::nullopt;
    const bool is_own = origin == "http://" + std::string(host) || origin == "https://" + std::string(host);
    // A site can point its own name at this machine, and is then its own origin here.
    const bool may_be_rebound = is_loopback(settings.host) && !is_loopback(host) && settings.api_key.empty();
    if (is_own && !may_be_rebound) return std::nullopt;
    return Fault{403, "pages of this origin may not call the server; --allow-origin names those that may"};
}

std::optional<Fault> check_key(const Settings& settings, std::string_view authorization) {
    if (settings.api_key.empty()) return std::nullopt;
    const std::string_view scheme = authorization.substr(0, authorization.find(' '));
    const bool is_bearer =
        std::ranges::equal(scheme, std::string_view("bearer"), {}, [](char letter) { return letter | 0x20; });
    const std::string_view key = authorization.substr(std::min(scheme.size() + 1, authorization.size()));
    if (is_bearer && is_same_secret(key, settings.api_key)) return std::nullopt;
    return Fault{401, "the API key is missing or wrong; send it as 'Authorization: Bearer KEY'", {}, "invalid_api_key"};
}

}  // namespace lanewise::cli::server
