#include "nn/optimise/draft.hpp"

#include <algorithm>

namespace lanewise::nn::detail {

void lower_precision(Draft& draft) {
    using Precision = CallTraits::Precision;
    const std::vector<bool> is_output = draft.find_outputs();
    const auto type = [&](Id id) -> Type& { return draft.values[id].array.type; };
    const auto is_set = [](std::uint32_t bits, std::size_t place) { return place < 32 && (bits >> place & 1) != 0; };
    std::vector<Node> nodes;
    std::map<Id, Id> converted;
    const auto convert = [&](Id& id, Type wanted) {
        if (!is_float(type(id)) || type(id) == wanted) return;
        if (!converted.contains(id)) converted[id] = nodes.emplace_back(draft.copy_of(id, wanted)).outputs[0];
        id = converted[id];
    };
    std::vector<Type> declared(draft.values.size());
    for (Id id = 0; id < declared.size(); ++id) declared[id] = type(id);

    for (Node& node : draft.nodes) {
        const bool reads_low = std::ranges::any_of(node.inputs, [&](Id id) { return type(id) == Type::bf16; });
        const Precision precision = node.traits.precision;
        const bool is_low = node.kind == Kind::product || precision == Precision::lowers ||
                            (reads_low && (node.kind != Kind::call || precision == Precision::follows));
        if (node.kind == Kind::product || (node.kind == Kind::call && precision != Precision::reads)) {
            for (std::size_t i = 0; i < node.inputs.size(); ++i) {
                convert(node.inputs[i],
                        is_low && !is_set(node.traits.fixed_inputs, i) ? Type::bf16 : declared[node.inputs[i]]);
            }
        }
        for (std::size_t i = 0; i < node.outputs.size(); ++i) {
            const Id id = node.outputs[i];
            if (is_low && type(id) == Type::f32 && !is_output[id] && !is_set(node.traits.fixed_outputs, i))
                type(id) = Type::bf16;
        }
        nodes.push_back(std::move(node));
    }
    draft.nodes = std::move(nodes);
}

}  // namespace lanewise::nn::detail
