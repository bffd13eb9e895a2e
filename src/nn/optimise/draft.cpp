#include "nn/optimise/draft.hpp"

#include "message/message.hpp"
#include "nn/kernels/elementwise.hpp"
#include "nn/kernels/product.hpp"

#include <algorithm>

namespace lanewise::nn::detail {
namespace {

/// Each output is a copy, made as soon as can be. Most such copies are fused or resolved away.
Draft extract(const GraphState& graph, const std::vector<Tensor>& outputs, Purpose purpose) {
    Draft draft{{graph.values.begin(), graph.values.end()}, {}, std::vector<Id>(outputs.size())};
    std::multimap<Id, std::size_t> wanted;
    for (std::size_t i = 0; i < outputs.size(); ++i) wanted.emplace(Access::id(outputs[i]), i);
    const auto copy_out = [&](Id id) {
        for (auto [place, end] = wanted.equal_range(id); place != end; ++place) {
            draft.nodes.push_back(draft.copy_of(id, graph.values[id].array.type));
            draft.outputs[place->second] = draft.nodes.back().outputs[0];
        }
    };
    for (Id id = 0; id < graph.values.size(); ++id) {
        if (graph.values[id].role != Role::computed) copy_out(id);
    }
    for (const Node& node : graph.nodes) {
        Node& copy = draft.nodes.emplace_back(node);
        if (purpose == Purpose::inference && node.traits.is_for_training) {
            copy.kind = Kind::alias;
            copy.inputs.resize(1);
        }
        std::ranges::for_each(node.outputs, copy_out);
    }
    return draft;
}

}  // namespace

Id Draft::add_value(Shape shape, Type type) {
    values.push_back({{std::move(shape), type}});
    return static_cast<Id>(values.size() - 1);
}

Node Draft::copy_of(Id from, Type type) {
    const Shape shape = values[from].array.shape;
    return {.kind = Kind::chain,
            .operation = {"copy"},
            .chain = {{reading_of(shape, shape)}},
            .inputs = {from},
            .outputs = {add_value(shape, type)}};
}

std::vector<bool> Draft::find_outputs() const {
    std::vector<bool> is_output(values.size());
    for (const Id id : outputs) is_output[id] = true;
    return is_output;
}

std::vector<bool> Draft::find_constants() const {
    const std::vector<bool> is_output = find_outputs();
    std::vector<bool> is_constant(values.size());
    for (Id id = 0; id < values.size(); ++id) is_constant[id] = values[id].role == Role::constant;
    const auto holds = [&](Id id) -> bool { return is_constant[roots.empty() ? id : roots[id]]; };
    for (const Node& node : nodes) {
        if (!std::ranges::all_of(node.inputs, holds)) continue;
        for (const Id id : node.outputs) is_constant[id] = !is_output[id];
    }
    return is_constant;
}

Array Draft::array(Id id) const {
    return {values[id].array.shape, values[id].array.type, values[roots[id]].array.bytes};
}

void drop_dead_nodes(Draft& draft) {
    std::vector<bool> is_needed = draft.find_outputs();
    const auto is_dead = [&](const Node& node) {
        return std::ranges::none_of(node.outputs, [&](Id id) -> bool { return is_needed[id]; });
    };
    for (std::size_t index = draft.nodes.size(); index-- > 0;) {
        if (is_dead(draft.nodes[index])) continue;
        for (const Id id : draft.nodes[index].inputs) is_needed[id] = true;
    }
    std::erase_if(draft.nodes, is_dead);
}

Result<Draft> optimise(const std::vector<Tensor>& outputs, Purpose purpose, const CompileOptions& options) {
    LW_TRY(check_tensors("compile", outputs));
    if (!is_float(options.precision)) {
        return failure(ErrorKind::invalid_argument, "compile: the precision is {}, and must be f32 or bf16",
                       name_of(options.precision));
    }
    Draft draft = extract(*Access::state(outputs.front()), outputs, purpose);
    if (options.fuses) absorb_transposes(draft);
    drop_dead_nodes(draft);
    if (options.precision == Type::bf16) lower_precision(draft);
    if (options.fuses) fuse(draft);
    drop_dead_nodes(draft);
    resolve_aliases(draft);
    return draft;
}

Result<void> issue(const Stream& stream, const Draft& draft, std::span<const Node> nodes) {
    const auto arrays = [&](const std::vector<Id>& ids) {
        std::vector<Array> all(ids.size());
        std::ranges::transform(ids, all.begin(), [&](Id id) { return draft.array(id); });
        return all;
    };
    for (const Node& node : nodes) {
        const std::vector<Array> in = arrays(node.inputs);
        const std::vector<Array> out = arrays(node.outputs);
        const Result<void> issued = node.kind == Kind::call ? node.operation.run(stream, in, out)
                                    : node.kind == Kind::chain
                                        ? run_chain(stream, node.chain, in, out[0])
                                        : run_product(stream, node.product, node.chain, in, out[0]);
        if (!issued) return failure(issued.error().kind(), "in {}: {}", node.operation.name, issued.error().message());
    }
    return {};
}

}  // namespace lanewise::nn::detail
