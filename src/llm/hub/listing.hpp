#pragma once
// The hub's list of a repository's files.

#include <lanewise/result.hpp>

#include "llm/hub/http_client.hpp"

#include <cstddef>
#include <set>
#include <string>
#include <string_view>

namespace lanewise::llm::hub {

struct Listing {
    std::set<std::string> files;  ///< Each is a plain path.
    std::size_t left_out = 0;     ///< GGUF files whose names are not.
};

/// `source` is the hub's JSON, and `name` is what errors begin with.
Result<Listing> parse_listing(std::string_view source, std::string_view name);

/// The JSON that describes the main branch. Fails with ErrorKind::not_found exactly when the hub has none.
Result<std::string> fetch_listing(HttpClient& client, std::string_view repository, std::chrono::seconds timeout);

}  // namespace lanewise::llm::hub
