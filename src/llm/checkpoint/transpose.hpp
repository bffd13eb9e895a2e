#pragma once

#include "llm/checkpoint/checkpoint.hpp"

namespace lanewise::llm {

/// The bytes of the transposed matrix, or null if memory runs out. Needs: a float type.
std::shared_ptr<const std::byte[]> transposed_copy(const Tensor& matrix);

}  // namespace lanewise::llm
