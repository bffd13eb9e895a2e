#pragma once
// A GGUF file before its types are chosen: its metadata, and where each tensor's values come from.

#include "formats/gguf/metadata.hpp"
#include "llm/checkpoint/blueprint.hpp"

#include <functional>

namespace lanewise::llm {

struct DraftTensor {
    std::string name;
    std::vector<std::uint64_t> shape;  ///< The outermost dimension first.
    /// Fills a row, counted over all outer dimensions. Any thread may call it.
    std::function<void(std::uint64_t row, std::span<float> values)> read_row;
    /// Where the source holds just these values in this order: their type, and their bytes.
    std::optional<formats::ElementType> stored_type;
    std::span<const std::byte> stored_bytes;
};

struct Draft {
    formats::GgufValues metadata;
    std::vector<DraftTensor> tensors;
};

/// The keys that describe a model which is not from a GGUF file.
formats::GgufValues gguf_settings(const Family& family, const ModelConfig& config);

/// Its tensors, as llama.cpp expects them. Keeps references into `checkpoint`.
std::vector<DraftTensor> gguf_tensors(const Family& family, const Checkpoint& checkpoint);

/// What a reader takes for granted of a GGUF file with this model's sizes.
ModelConfig assumed_in_gguf(const Family& family, const ModelConfig& config);

}  // namespace lanewise::llm
