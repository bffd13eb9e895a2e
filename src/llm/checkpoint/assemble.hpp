#pragma once
// The last step in opening a model: giving each tensor its place.

#include "llm/checkpoint/blueprint.hpp"

namespace lanewise::llm {

/// The checkpoint points into the bytes of `tensors`: the caller adds their owners to its `storage`.
Result<Checkpoint> assemble(const Blueprint& blueprint, std::span<const formats::StoredTensor> tensors,
                            std::string_view file);

/// Finds what `assemble` would refuse, without reading or copying any weights.
Result<void> check_tensors(const Blueprint& blueprint, std::span<const formats::StoredTensor> tensors,
                           std::string_view file);

}  // namespace lanewise::llm
