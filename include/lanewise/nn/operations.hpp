#pragma once
// Operations on tensors, as PyTorch defines them. A negative axis counts from the last. Results are `f32`, but for
// those that only move elements, which keep their type.

#include <lanewise/algo/attention.hpp>
#include <lanewise/algo/convolution.hpp>
#include <lanewise/algo/pooling.hpp>
#include <lanewise/nn/graph.hpp>

#include <cstdint>
#include <vector>

namespace lanewise::nn {

// Element by element, with NumPy's broadcasting.
Tensor operator+(const Tensor& a, const Tensor& b);
Tensor operator-(const Tensor& a, const Tensor& b);
Tensor operator*(const Tensor& a, const Tensor& b);
Tensor operator/(const Tensor& a, const Tensor& b);
Tensor operator+(const Tensor& a, float b);
Tensor operator-(const Tensor& a, float b);
Tensor operator*(const Tensor& a, float b);
Tensor operator/(const Tensor& a, float b);
Tensor operator+(float a, const Tensor& b);
Tensor operator-(float a, const Tensor& b);
Tensor operator*(float a, const Tensor& b);
Tensor operator/(float a, const Tensor& b);
Tensor operator-(const Tensor& x);
Tensor exp(const Tensor& x);
Tensor log(const Tensor& x);
Tensor sqrt(const Tensor& x);
Tensor relu(const Tensor& x);
Tensor gelu(const Tensor& x);
Tensor silu(const Tensor& x);
Tensor tanh(const Tensor& x);
Tensor sigmoid(const Tensor& x);

/// One size may be -1, for what the others leave.
Tensor reshape(const Tensor& x, Shape shape);
Tensor transpose(const Tensor& x, int first = -2, int second = -1);
/// Dimension `i` of the result is `order[i]` of `x`.
Tensor permute(const Tensor& x, const std::vector<int>& order);
Tensor slice(const Tensor& x, int axis, std::int64_t first, std::int64_t count);
Tensor broadcast(const Tensor& x, const Shape& shape);
/// The same values, through which no gradient passes.
Tensor detach(const Tensor& x);

/// Of all elements.
Tensor sum(const Tensor& x);
Tensor mean(const Tensor& x);
Tensor sum(const Tensor& x, int axis, bool keeps_axis = false);
Tensor mean(const Tensor& x, int axis, bool keeps_axis = false);
/// Elements that tie share the gradient.
Tensor max(const Tensor& x, int axis, bool keeps_axis = false);

/// Of the last two dimensions. The others broadcast.
Tensor matmul(const Tensor& a, const Tensor& b);
/// `x · transpose(weight) + bias`, along the last dimension.
Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias = {});

// Along the last dimension.
Tensor softmax(const Tensor& x);
Tensor log_softmax(const Tensor& x);
Tensor layer_norm(const Tensor& x, const Tensor& weight, const Tensor& bias, float epsilon = 1e-5F);
Tensor rms_norm(const Tensor& x, const Tensor& weight, float epsilon = 1e-5F);

/// For each of the `u32` indices, that part of `table` along its first dimension. One out of range is a fault.
Tensor embedding(const Tensor& table, const Tensor& indices);
/// For each of the `u32` starts, that many integers of `sequence` from there, as `u32`. One too late is a fault.
Tensor windows(const Tensor& sequence, const Tensor& starts, std::int64_t length);
/// Of `{batch, positions, heads, size}`. Element `i` turns with `i + size / 2`, as in Hugging Face's Llama.
Tensor rope(const Tensor& x, float base = 10'000);
Tensor attention(const Tensor& q, const Tensor& k, const Tensor& v, const algo::AttentionOptions& options = {});

/// Images are `{batch, height, width, channels}`. `weight` is PyTorch's `{outputs, channels, height, width}`.
Tensor convolve(const Tensor& x, const Tensor& weight, const Tensor& bias = {},
                const algo::ConvolutionOptions& options = {});
Tensor max_pool(const Tensor& x, const algo::PoolOptions& options = {});
Tensor average_pool(const Tensor& x, const algo::PoolOptions& options = {});

/// In training, zeros each element with that probability and scales the rest up. Otherwise it is `x`.
Tensor dropout(const Tensor& x, float probability);

/// The mean over the rows of `logits`, each of which has a `u32` or `u8` label. One out of range is a fault.
Tensor cross_entropy(const Tensor& logits, const Tensor& labels);
Tensor mean_squared_error(const Tensor& found, const Tensor& wanted);

/// This rank's share of each training step's `batch` indices below `count`, for `embedding` to take examples by. An
/// epoch is `count / batch` steps in a new order, and leaves out the rest. The ranks must divide the batch.
Tensor shuffled_indices(const Graph& graph, std::int64_t count, std::int64_t batch);

struct Batch {
    Tensor examples;
    Tensor labels;
};
/// Each step's part of both, by `shuffled_indices`.
Batch shuffled(const Tensor& examples, const Tensor& labels, std::int64_t batch);

}  // namespace lanewise::nn
