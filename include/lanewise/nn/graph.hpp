#pragma once
// A graph describes a computation, and a Program or a Trainer runs it. A graph, its tensors and what is made from them
// are shared handles, for one thread at a time. All work goes to the device's default stream.

#include <lanewise/dist.hpp>
#include <lanewise/nn/array.hpp>
#include <lanewise/result.hpp>

#include <cstdint>
#include <expected>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace lanewise::nn {

class Graph;

namespace detail {
struct GraphState;
struct Access;
}  // namespace detail

/// A value in a graph, or the error that kept it from being made. An operation on an error gives that error, so a whole
/// network can be written before one check.
class Tensor {
public:
    /// Empty: an optional operand that is left out.
    Tensor() = default;
    Tensor(std::unexpected<Error> failure) : error_(std::make_shared<Error>(std::move(failure).error())) {}

    [[nodiscard]] Result<void> status() const;
    [[nodiscard]] bool empty() const { return !graph_ && !error_; }
    /// Of an error, no dimensions.
    [[nodiscard]] Shape shape() const;
    [[nodiscard]] Type type() const;
    [[nodiscard]] Result<Graph> graph() const;

    /// The memory of an input or a parameter.
    [[nodiscard]] Result<Array> array() const;
    /// Sets all elements of an input or a parameter, in the stream's order.
    template <class Range, Element T = lanewise::detail::RangeElement<Range>>
    [[nodiscard]] Result<void> write(const Range& values) const {
        return write_bytes(type_of<T>, std::as_bytes(std::span(values)));
    }
    /// Computes it now. To do that often, make a Program.
    [[nodiscard]] Result<std::vector<float>> read() const;

private:
    friend detail::Access;
    [[nodiscard]] Result<void> write_bytes(Type type, std::span<const std::byte> bytes) const;

    std::shared_ptr<detail::GraphState> graph_;
    std::shared_ptr<const Error> error_;
    std::uint32_t id_ = 0;
};

/// A parameter's first values.
struct Initial {
    enum class Kind : std::uint8_t { constant, uniform, normal };
    Kind kind = Kind::constant;
    float value = 0;

    static Initial constant(float value) { return {Kind::constant, value}; }
    /// From `-bound` to `bound`.
    static Initial uniform(float bound) { return {Kind::uniform, bound}; }
    static Initial normal(float deviation) { return {Kind::normal, deviation}; }
};

struct Parameter {
    std::string name;
    Tensor tensor;
};

class Graph {
public:
    /// On a device, or on each rank of a communicator. The seed fixes the parameters' first values, the shuffling and
    /// the dropout.
    explicit Graph(dist::Communicator ranks, std::uint64_t seed = 0);

    [[nodiscard]] const dist::Communicator& ranks() const;

    /// Zeros, until it is written.
    [[nodiscard]] Tensor input(const Shape& shape, Type type = Type::f32) const;
    template <class Range, Element T = lanewise::detail::RangeElement<Range>>
    [[nodiscard]] Tensor constant(const Range& values, const Shape& shape) const {
        return constant_bytes(type_of<T>, std::as_bytes(std::span(values)), shape);
    }
    /// The parameter of that name, which the first call makes. Its first values depend on the seed and the name alone.
    [[nodiscard]] Tensor parameter(const std::string& name, const Shape& shape, Initial initial = {}) const;
    /// In the order of their making.
    [[nodiscard]] std::vector<Parameter> parameters() const;

private:
    friend detail::Access;
    explicit Graph(std::shared_ptr<detail::GraphState> state) : state_(std::move(state)) {}
    [[nodiscard]] Tensor constant_bytes(Type type, std::span<const std::byte> bytes, const Shape& shape) const;

    std::shared_ptr<detail::GraphState> state_;
};

/// The gradient of a loss with respect to each of some tensors.
struct Gradients {
    Tensor loss;
    std::vector<Tensor> variables;
    std::vector<Tensor> gradients;
};

/// For each parameter that `loss`, a single number, depends on. On an error, `loss` holds it.
[[nodiscard]] Gradients backward(const Tensor& loss);
/// For these tensors. One that `loss` does not depend on gets zeros.
[[nodiscard]] Gradients backward(const Tensor& loss, const std::vector<Tensor>& variables);

}  // namespace lanewise::nn
