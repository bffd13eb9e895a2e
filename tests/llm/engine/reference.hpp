#pragma once
// A transformer in double precision, written from its definition. It shares no code with the kernels.

#include "llm/checkpoint/checkpoint.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace lanewise::test {

using Doubles = std::vector<double>;

Doubles decoded_row(const llm::Tensor& tensor, std::uint32_t row = 0);
Doubles multiply(const llm::Tensor& matrix, const Doubles& x);
double silu(double x);
double gelu(double x);

/// One head's attention over the positions that it sees.
Doubles attend_head(std::span<const double> query, const std::vector<Doubles>& keys, const std::vector<Doubles>& values,
                    double scale, double cap = 0);

/// The logits that follow `tokens`, for the layers of Llama and GPT-2. Other families are compared with transformers.
Doubles reference_logits(const llm::Checkpoint& checkpoint, std::span<const std::uint32_t> tokens);

/// ‖got − want‖ / ‖want‖. NaN, which fails every bound, where the sizes differ.
double relative_error(std::span<const float> got, const Doubles& want);

}  // namespace lanewise::test
