#pragma once
// Operations that make their own parameters, `NAME.weight` and `NAME.bias`, with PyTorch's layouts and first values.
// To use a name again shares them.

#include <lanewise/nn/operations.hpp>

#include <cstdint>
#include <string>

namespace lanewise::nn::layer {

Tensor linear(const std::string& name, const Tensor& x, std::int64_t outputs, bool has_bias = true);
Tensor convolution(const std::string& name, const Tensor& x, std::int64_t outputs, std::int64_t side,
                   const algo::ConvolutionOptions& options = {});
Tensor embedding(const std::string& name, const Tensor& indices, std::int64_t count, std::int64_t size);
Tensor layer_norm(const std::string& name, const Tensor& x, float epsilon = 1e-5F);
Tensor rms_norm(const std::string& name, const Tensor& x, float epsilon = 1e-5F);

}  // namespace lanewise::nn::layer
