#pragma once

#include "nn/graph/chain.hpp"

#include <lanewise/stream.hpp>

#include <span>

namespace lanewise::nn::detail {

Result<void> run_chain(const Stream& stream, const Chain& chain, std::span<const Array> operands, const Array& result);

}  // namespace lanewise::nn::detail
