#pragma once
// The first step in opening a model: finding and parsing its files, with no view yet on whether it can run.

#include "formats/gguf/metadata.hpp"
#include "formats/json.hpp"
#include "formats/llama2c/llama2c.hpp"
#include "formats/mapped_file.hpp"
#include "formats/stored_tensor.hpp"

#include <filesystem>
#include <optional>
#include <variant>

namespace lanewise::llm {

/// What stands beside safetensors weights in their folder.
struct HuggingFaceSettings {
    std::optional<formats::Json> config;
    std::optional<formats::Json> generation_config;
};

struct ModelFiles {
    std::string name;  ///< For messages.
    std::string_view format;
    std::optional<std::uint32_t> version;
    std::variant<formats::GgufMetadata, HuggingFaceSettings, formats::Llama2cHeader> settings;
    std::vector<formats::StoredTensor> tensors;
    std::vector<formats::MappedFile> mappings;
};

/// Takes the same paths as `open_checkpoint`.
Result<ModelFiles> open_model_files(const std::filesystem::path& path);

}  // namespace lanewise::llm
