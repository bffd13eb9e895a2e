#include "message/message.hpp"
#include "nn/graph/state.hpp"
#include "nn/kernels/elementwise.hpp"

#include <lanewise/algo/random.hpp>

#include <algorithm>

namespace lanewise::nn {

namespace detail {
namespace {

Tensor add_leaf(const std::shared_ptr<GraphState>& graph, Role role, Array array) {
    graph->values.push_back({std::move(array), role});
    return Access::tensor(graph, static_cast<Id>(graph->values.size() - 1));
}

/// FNV-1a.
std::uint64_t hash_of(std::string_view name) {
    std::uint64_t hash = 0xCBF2'9CE4'8422'2325;
    for (const unsigned char byte : name) hash = (hash ^ byte) * 0x100'0000'01B3;
    return hash;
}

Result<void> initialise(const GraphState& graph, std::string_view name, const Array& array, Initial initial) {
    algo::Philox generator(graph.seed, hash_of(name));
    const BufferSlice<float> values = LW_TRY(array.as());
    if (initial.kind == Initial::Kind::uniform) {
        return algo::random_uniform(graph.stream(), generator, values, -initial.value, initial.value);
    }
    if (initial.kind == Initial::Kind::normal)
        return algo::random_normal(graph.stream(), generator, values, 0, initial.value);
    const Chain add{{reading_of(array.shape, array.shape)}, {{.function = Function::add, .constant = initial.value}}};
    return run_chain(graph.stream(), add, {&array, 1}, array);
}

}  // namespace

Tensor Access::tensor(std::shared_ptr<GraphState> graph, Id id) {
    Tensor made;
    made.graph_ = std::move(graph);
    made.id_ = id;
    return made;
}

Result<void> check_tensors(std::string_view operation, const std::vector<Tensor>& tensors) {
    if (tensors.empty()) return failure(ErrorKind::invalid_argument, "{}: it needs at least one tensor", operation);
    for (const Tensor& tensor : tensors) {
        if (tensor.empty()) return failure(ErrorKind::invalid_argument, "{}: a tensor is empty", operation);
        LW_TRY(tensor.status());
        if (Access::state(tensor) != Access::state(tensors.front())) {
            return failure(ErrorKind::invalid_argument, "{}: the tensors are of different graphs", operation);
        }
    }
    return {};
}

Result<void> check_floats(std::string_view operation, const std::vector<Tensor>& tensors) {
    LW_TRY(check_tensors(operation, tensors));
    for (const Tensor& tensor : tensors) {
        if (tensor.type() == Type::f32) continue;
        return failure(ErrorKind::invalid_argument, "{}: it takes f32, and a tensor of {} is {}; multiply that by 1",
                       operation, text_of(tensor.shape()), name_of(tensor.type()));
    }
    return {};
}

Result<void> check_rank(std::string_view operation, const std::vector<Tensor>& tensors, std::size_t least,
                        std::size_t most) {
    LW_TRY(check_floats(operation, tensors));
    for (const Tensor& tensor : tensors) {
        if (const Shape shape = tensor.shape(); shape.size() < least || shape.size() > most) {
            return failure(ErrorKind::invalid_argument, "{}: a tensor is {}, and must have {}{} dimensions", operation,
                           text_of(shape), least < most ? "at least " : "", least);
        }
    }
    return {};
}

std::vector<Tensor> add_node(Node node, const std::vector<Tensor>& inputs, const std::vector<Output>& outputs) {
    Result<void> checked = check_tensors(node.operation.name, inputs);
    for (const Output& output : outputs) {
        if (checked) checked = check_shape(node.operation.name, output.shape);
    }
    if (!checked) return std::vector<Tensor>(outputs.size(), std::unexpected(checked.error()));

    const std::shared_ptr<GraphState>& graph = Access::state(inputs.front());
    std::vector<Tensor> made;
    for (const Tensor& input : inputs) node.inputs.push_back(Access::id(input));
    for (const Output& output : outputs) {
        made.push_back(add_leaf(graph, Role::computed, {output.shape, output.type}));
        node.outputs.push_back(Access::id(made.back()));
    }
    graph->nodes.push_back(std::move(node));
    return made;
}

Tensor step_of(const Graph& graph) {
    const std::shared_ptr<GraphState>& state = Access::state(graph);
    if (!state->step) {
        const Tensor step = graph.input({}, Type::u32);
        LW_TRY(step.status());
        state->step = Access::id(step);
    }
    return Access::tensor(state, *state->step);
}

Tensor number(const Tensor& beside, float value) { return LW_TRY(beside.graph()).constant(std::span(&value, 1), {}); }

}  // namespace detail

using namespace detail;

std::vector<Tensor> apply(const Operation& operation, const std::vector<Tensor>& inputs,
                          const std::vector<Output>& outputs) {
    if (operation.run) return add_node({Kind::call, operation}, inputs, outputs);
    return std::vector<Tensor>(outputs.size(),
                               failure(ErrorKind::invalid_argument, "{}: the operation has no run", operation.name));
}

Graph::Graph(dist::Communicator ranks, std::uint64_t seed)
    : state_(std::make_shared<GraphState>(std::move(ranks), seed)) {}

const dist::Communicator& Graph::ranks() const { return state_->ranks; }

Tensor Graph::input(const Shape& shape, Type type) const {
    LW_TRY(check_shape("input", shape));
    return add_leaf(state_, Role::input,
                    {shape, type, LW_TRY(state_->stream().alloc<std::byte>(count_of(shape) * bytes_of(type)))});
}

Tensor Graph::constant_bytes(Type type, std::span<const std::byte> bytes, const Shape& shape) const {
    LW_TRY(check_shape("constant", shape));
    if (const auto count = static_cast<std::int64_t>(bytes.size() / bytes_of(type)); count != count_of(shape)) {
        return mismatch("constant", "values", {count}, "the shape", shape, "their elements must be as many");
    }
    return add_leaf(state_, Role::constant, {shape, type, LW_TRY(state_->stream().upload(bytes))});
}

Tensor Graph::parameter(const std::string& name, const Shape& shape, Initial initial) const {
    if (const auto known = state_->parameters.find(name); known != state_->parameters.end()) {
        const Shape& had = state_->values[known->second].array.shape;
        if (had == shape) return Access::tensor(state_, known->second);
        return mismatch("parameter", name, had, "the new shape", shape, "a name has one shape");
    }
    LW_TRY(check_shape(name, shape));
    const Array array{shape, Type::f32, LW_TRY(state_->stream().alloc<std::byte>(count_of(shape) * sizeof(float)))};
    LW_TRY(initialise(*state_, name, array, initial));
    Tensor made = add_leaf(state_, Role::parameter, array);
    state_->parameters[name] = Access::id(made);
    return made;
}

std::vector<Parameter> Graph::parameters() const {
    std::vector<Parameter> all;
    for (const auto& [name, id] : state_->parameters) all.push_back({name, Access::tensor(state_, id)});
    std::ranges::sort(all, {}, [](const Parameter& parameter) { return Access::id(parameter.tensor); });
    return all;
}

}  // namespace lanewise::nn
