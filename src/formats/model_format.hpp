#pragma once

#include "formats/mapped_file.hpp"

#include <cstdint>

namespace lanewise::formats {

enum class ModelFormat : std::uint8_t { gguf, safetensors, llama2c };

/// Decides by content alone. For what people often mistake for a model, the error says what the file is.
Result<ModelFormat> recognise_model_format(const MappedFile& file);

}  // namespace lanewise::formats
