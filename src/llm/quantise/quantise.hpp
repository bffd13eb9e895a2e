#pragma once
// Writes any model that Lanewise opens as one GGUF file. Needs no device.

#include "llm/quantise/recipe.hpp"

#include <filesystem>

namespace lanewise::llm {

struct QuantisedFile {
    std::uint64_t weights = 0, bytes = 0;  ///< Of the tensors.
    bool was_quantised = false;            ///< Some of them had been rounded to another block type already.
};

/// Atomic. `report` hears of each tensor before it is written, with how many went before and how many there are.
Result<QuantisedFile> quantise(
    const std::filesystem::path& source, const std::filesystem::path& target, const Recipe& recipe,
    const std::function<void(const formats::StoredTensor&, std::size_t, std::size_t)>& report);

}  // namespace lanewise::llm
