#pragma once
// Who may call the server.

#include "cli/server/fault.hpp"

#include <cstdint>
#include <optional>
#include <vector>

namespace lanewise::cli::server {

struct Settings {
    std::string host = "127.0.0.1";
    std::uint32_t port = 8080;
    std::string api_key;
    std::vector<std::string> origins;  ///< Of other sites' pages. "*" is any.
    std::uint64_t max_request_bytes = 8 << 20;
};

/// Whether a host's name, with or without a port, can only mean this machine.
bool is_loopback(std::string_view authority);

[[nodiscard]] bool allows_origin(const Settings& settings, std::string_view origin);

/// A browser sends any site's requests, so one that names an origin must come from our own page or an allowed one.
std::optional<Fault> check_origin(const Settings& settings, std::string_view origin, std::string_view host);

std::optional<Fault> check_key(const Settings& settings, std::string_view authorization);

}  // namespace lanewise::cli::server
