#pragma once

#include <lanewise/result.hpp>

#include "llm/hub/http_client.hpp"
#include "llm/hub/remote_file.hpp"

#include <filesystem>

namespace lanewise::llm::hub {

/// Downloads `file` to `blob` by way of `blob`.incomplete, from which a later call resumes.
/// Needs: the blob's lock. Guarantees: `blob` appears only with the right size, and hash where the ETag is one.
Result<void> download(HttpClient& client, const RemoteFile& file, const std::filesystem::path& blob);

}  // namespace lanewise::llm::hub
