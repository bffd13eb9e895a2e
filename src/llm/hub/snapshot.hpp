#pragma once
// Which files make up a model, whether they are in the cache already or still on the hub.

#include <lanewise/result.hpp>

#include "llm/hub/hub.hpp"

#include <filesystem>
#include <functional>
#include <string_view>

namespace lanewise::llm::hub {

/// Tries to put a file in the snapshot. False if the repository does not have it.
using Obtain = std::function<Result<bool>(std::string_view name)>;

/// These fail with ErrorKind::not_found where the repository lacks a file that the model needs.
Result<void> gather_folder(const std::filesystem::path& snapshot, ModelParts parts, const Obtain& obtain);
Result<void> gather_gguf(const std::filesystem::path& snapshot, std::string_view file, const Obtain& obtain);

}  // namespace lanewise::llm::hub
