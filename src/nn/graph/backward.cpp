// Reverse-mode differentiation: it adds the gradients' nodes to the same graph.

#include "message/message.hpp"
#include "nn/graph/state.hpp"

#include <lanewise/nn/operations.hpp>

#include <algorithm>

namespace lanewise::nn {
namespace {

using namespace detail;

Tensor zeros_like(const Tensor& tensor) { return broadcast(number(tensor, 0), tensor.shape()); }

/// Whether each value is a float that depends on a variable.
std::vector<bool> find_dependents(const GraphState& graph, const std::vector<Tensor>& variables) {
    std::vector<bool> depends(graph.values.size());
    for (const Tensor& variable : variables) depends[Access::id(variable)] = true;
    for (const Node& node : graph.nodes) {
        if (std::ranges::none_of(node.inputs, [&](Id id) -> bool { return depends[id]; })) continue;
        for (const Id id : node.outputs) depends[id] = is_float(graph.values[id].array.type);
    }
    return depends;
}

/// A gradient for each variable, or an empty tensor.
Result<std::vector<Tensor>> differentiate(const Tensor& loss, const std::vector<Tensor>& variables) {
    std::vector<Tensor> all = variables;
    all.insert(all.begin(), loss);
    LW_TRY(check_floats("backward", all));
    if (count_of(loss.shape()) != 1) {
        return failure(ErrorKind::invalid_argument, "backward: the loss is {}, and must be one number",
                       text_of(loss.shape()));
    }
    const std::shared_ptr<GraphState>& graph = Access::state(loss);
    const std::vector<bool> depends = find_dependents(*graph, variables);
    std::vector<Tensor> totals(depends.size());
    std::size_t index = graph->nodes.size();
    totals[Access::id(loss)] = reshape(number(loss, 1), loss.shape());
    while (index-- > 0) {
        const Node& node = graph->nodes[index];
        if (std::ranges::none_of(node.inputs, [&](Id id) -> bool { return depends[id]; })) continue;
        if (std::ranges::all_of(node.outputs, [&](Id id) { return totals[id].empty(); })) continue;
        const std::string& name = node.operation.name;
        if (!node.operation.gradient) return failure(ErrorKind::unsupported, "backward: {} has no gradient", name);

        Backward use;
        for (const Id id : node.inputs) use.inputs.push_back(Access::tensor(graph, id));
        for (const Id id : node.outputs) {
            use.outputs.push_back(Access::tensor(graph, id));
            use.gradients.push_back(totals[id].empty() ? zeros_like(use.outputs.back()) : totals[id]);
        }
        const std::vector<Tensor> parts = node.operation.gradient(use);
        if (parts.size() != use.inputs.size()) {
            return failure(ErrorKind::invalid_argument, "backward: {} has {} inputs, and gives {} gradients", name,
                           use.inputs.size(), parts.size());
        }
        for (std::size_t i = 0; i < parts.size(); ++i) {
            if (parts[i].empty() || !depends[node.inputs[i]]) continue;
            LW_TRY(check_floats(name, {parts[i], loss}));
            if (parts[i].shape() != use.inputs[i].shape()) {
                return mismatch(name, "an input", use.inputs[i].shape(), "its gradient", parts[i].shape(),
                                "they must be alike");
            }
            Tensor& total = totals[node.inputs[i]];
            total = total.empty() ? parts[i] : parts[i] + total;
        }
    }
    std::vector<Tensor> gradients;
    gradients.reserve(variables.size());
    for (const Tensor& variable : variables) gradients.push_back(totals[Access::id(variable)]);
    return gradients;
}

}  // namespace

Gradients backward(const Tensor& loss) {
    std::vector<Tensor> parameters;
    if (const Result<Graph> graph = loss.graph()) {
        for (const Parameter& parameter : graph->parameters()) parameters.push_back(parameter.tensor);
    }
    const Result<std::vector<Tensor>> found = differentiate(loss, parameters);
    if (!found) return {std::unexpected(found.error())};
    Gradients used{loss};
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        if ((*found)[i].empty()) continue;
        used.variables.push_back(parameters[i]);
        used.gradients.push_back((*found)[i]);
    }
    return used;
}

Gradients backward(const Tensor& loss, const std::vector<Tensor>& variables) {
    Result<std::vector<Tensor>> found = differentiate(loss, variables);
    if (!found) {
        const Tensor error = std::unexpected(found.error());
        return {error, variables, std::vector(variables.size(), error)};
    }
    for (std::size_t i = 0; i < variables.size(); ++i) {
        if ((*found)[i].empty()) (*found)[i] = zeros_like(variables[i]);
    }
    return {loss, variables, *found};
}

}  // namespace lanewise::nn
