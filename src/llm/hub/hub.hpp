#pragma once
// Turns what a user calls a model into a path, downloading it from Hugging Face if need be.

#include <lanewise/result.hpp>

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace lanewise::llm {

enum class ModelParts : std::uint8_t { tokenizer, all };

/// Returns an existing path as it is. For OWNER/REPO, returns a folder of the Hugging Face cache that holds `parts`.
/// For OWNER/REPO:TAG, OWNER/REPO:FILE.gguf or a repository of GGUF files alone, returns a GGUF file of that cache.
/// Any download is reported on standard error. Anything else is an error, found without using the network.
Result<std::filesystem::path> locate_model(std::string_view name_or_path, ModelParts parts = ModelParts::all);

}  // namespace lanewise::llm
