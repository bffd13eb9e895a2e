#pragma once
// A graph's values and nodes. A node comes after those that make its inputs.

#include "nn/graph/chain.hpp"

#include <lanewise/nn/custom.hpp>

#include <deque>
#include <map>
#include <optional>

namespace lanewise::nn::detail {

using Id = std::uint32_t;

enum class Role : std::uint8_t { computed, constant, input, parameter };

struct Value {
    Array array;  ///< A computed value has no bytes, until a plan gives it some.
    Role role = Role::computed;
};

enum class Kind : std::uint8_t {
    alias,    ///< The same bytes in another shape.
    chain,    ///< Its operands are the inputs.
    product,  ///< Of the first two inputs. The sums are the first operand of the chain, and later inputs the rest.
    call,     ///< Of `Operation::run`.
};

/// What the optimiser may do with a call.
struct CallTraits {
    enum class Precision : std::uint8_t {
        fixed,    ///< It takes its declared types.
        follows,  ///< Its floats may all be `bf16` instead, and are if one input is.
        lowers,   ///< They are wherever the program allows it.
        reads,    ///< It reads either, and writes its declared types.
    };
    Precision precision = Precision::fixed;
    /// A bit for each that keeps its declared type regardless.
    std::uint32_t fixed_inputs = 0;
    std::uint32_t fixed_outputs = 0;
    bool is_for_training = false;  ///< Otherwise its output is its first input.
};

struct Node {
    Kind kind;
    Operation operation;
    Chain chain = {};
    Product product = {};
    CallTraits traits = {};
    std::vector<Id> inputs = {};
    std::vector<Id> outputs = {};
};

struct GraphState {
    dist::Communicator ranks;
    std::uint64_t seed;
    /// Adding to these leaves references to the rest good.
    std::deque<Value> values = {};
    std::deque<Node> nodes = {};
    std::map<std::string, Id> parameters = {};
    std::optional<Id> step = {};
    std::uint32_t random_streams = 0;  ///< How many operations have taken one.

    [[nodiscard]] Stream stream() const { return ranks.device().stream(); }
};

/// The way between handles and what is behind them.
struct Access {
    static Tensor tensor(std::shared_ptr<GraphState> graph, Id id);
    static Id id(const Tensor& tensor) { return tensor.id_; }
    static const std::shared_ptr<GraphState>& state(const Tensor& tensor) { return tensor.graph_; }
    static const std::shared_ptr<GraphState>& state(const Graph& graph) { return graph.state_; }
    static Graph graph(std::shared_ptr<GraphState> state) { return Graph(std::move(state)); }
};

/// An error unless there are some, none is an error or empty, and all are of one graph.
Result<void> check_tensors(std::string_view operation, const std::vector<Tensor>& tensors);
/// The same, and each is `f32`.
Result<void> check_floats(std::string_view operation, const std::vector<Tensor>& tensors);
/// The same, and each has that many dimensions.
Result<void> check_rank(std::string_view operation, const std::vector<Tensor>& tensors, std::size_t least,
                        std::size_t most);

/// A tensor for each of `outputs`, or the same error for each.
std::vector<Tensor> add_node(Node node, const std::vector<Tensor>& inputs, const std::vector<Output>& outputs);

/// The number of the training step: one `u32`.
Tensor step_of(const Graph& graph);
/// A constant with no dimensions, in the graph of `beside`.
Tensor number(const Tensor& beside, float value);

}  // namespace lanewise::nn::detail
