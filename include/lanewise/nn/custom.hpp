#pragma once
// Operations of your own.

#include <lanewise/nn/graph.hpp>
#include <lanewise/stream.hpp>

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace lanewise::nn {

struct Output {
    Shape shape;
    Type type = Type::f32;
};

/// One use of an operation, with the gradient of each of its outputs.
struct Backward {
    std::vector<Tensor> inputs;
    std::vector<Tensor> outputs;
    std::vector<Tensor> gradients;
};

struct Operation {
    std::string name;
    /// Launches kernels that set every element of the outputs from the inputs alone. It is called while the stream
    /// records. Each array has its tensor's type, whatever the precision of the rest.
    std::function<Result<void>(const Stream&, std::span<const Array> inputs, std::span<const Array> outputs)> run;
    /// A gradient for each input, or an empty Tensor for one that has none. It should not capture a Tensor, which would
    /// keep the graph alive for ever. Without it, to differentiate through the operation is an error.
    std::function<std::vector<Tensor>(const Backward&)> gradient = {};
};

/// A tensor for each of `outputs`. There is at least one input.
[[nodiscard]] std::vector<Tensor> apply(const Operation& operation, const std::vector<Tensor>& inputs,
                                        const std::vector<Output>& outputs);

}  // namespace lanewise::nn
