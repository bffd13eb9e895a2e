#pragma once

#include <lanewise/nn/graph.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace lanewise::nn {

namespace detail {
struct Executable;
}

struct CompileOptions {
    /// With `bf16`, products, convolutions, attention and what follows from them are stored in that. Parameters, their
    /// gradients, sums, losses and a program's outputs stay `f32`.
    Type precision = Type::f32;
    bool fuses = true;
};

/// Some tensors' computation, optimised and recorded.
class Program {
public:
    /// Dropout does nothing in it.
    [[nodiscard]] static Result<Program> compile(const std::vector<Tensor>& outputs,
                                                 const CompileOptions& options = {});

    /// Queues it, on what the inputs and the parameters then hold.
    [[nodiscard]] Result<void> run() const;
    [[nodiscard]] const std::vector<Array>& outputs() const;

    /// What a run does, in order. Fused operations are joined by "+".
    [[nodiscard]] const std::vector<std::string>& steps() const;
    /// The memory of the values in between.
    [[nodiscard]] std::size_t work_bytes() const;

private:
    explicit Program(std::shared_ptr<const detail::Executable> executable) : executable_(std::move(executable)) {}

    std::shared_ptr<const detail::Executable> executable_;
};

}  // namespace lanewise::nn
