#pragma once

#include "nn/graph/chain.hpp"

#include <lanewise/stream.hpp>

#include <span>

namespace lanewise::nn::detail {

/// `inputs` are the two factors, and then the chain's operands but the first, which is their product.
Result<void> run_product(const Stream& stream, const Product& product, const Chain& chain,
                         std::span<const Array> inputs, const Array& result);

/// For `f32` on a GPU, in one launch whatever the chain. `operands` are the chain's, with `result` first.
Result<void> run_small_product(const Stream& stream, const Product& product, const Array& a, const Array& b,
                               const Chain& chain, std::span<const Array> operands);

}  // namespace lanewise::nn::detail
