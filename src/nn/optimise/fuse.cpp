// A node takes over the work of one that feeds it, and leaves that for `drop_dead_nodes`.

#include "nn/optimise/draft.hpp"

#include <algorithm>
#include <utility>

namespace lanewise::nn::detail {
namespace {

bool is_view(const Node& node) { return node.kind == Kind::chain && node.chain.links.empty(); }

/// The function that gives the same with the value and the operand swapped.
std::optional<Function> swapped(Function function) {
    switch (function) {
        case Function::add:
        case Function::multiply:
        case Function::equal: return function;
        case Function::subtract: return Function::subtract_from;
        case Function::subtract_from: return Function::subtract;
        case Function::divide: return Function::divide_into;
        case Function::divide_into: return Function::divide;
        default: return std::nullopt;
    }
}

class Fuser {
public:
    explicit Fuser(Draft& draft) : draft_(draft), makers_(draft.values.size()), users_(draft.values.size()) {
        for (Node& node : draft.nodes) {
            for (const Id id : node.inputs) users_[id].push_back(&node);
            for (const Id id : node.outputs) makers_[id] = &node;
        }
    }

    void absorb_transposes(Node& node) const {
        if (node.kind != Kind::product) return;
        for (const std::size_t i : {0, 1}) {
            const Node* maker = makers_[node.inputs[i]];
            if (maker == nullptr || !is_view(*maker)) continue;
            // Its rows must be the factor's, not those of several matrices taken as one.
            Shape stored = shape(node.inputs[i]);
            const std::size_t rank = stored.size();
            if (rank < 2 || stored[rank - 2] * stored[rank - 1] * node.product.batches != count_of(stored)) continue;
            std::swap(stored[rank - 2], stored[rank - 1]);
            Reading turned = reading_of(stored, stored);
            std::swap(turned.strides[rank - 2], turned.strides[rank - 1]);
            if (stored != shape(maker->inputs[0]) || maker->chain.operands[0] != turned) continue;
            node.inputs[i] = maker->inputs[0];
            bool& transposes = i == 0 ? node.product.transposes_a : node.product.transposes_b;
            transposes = !transposes;
        }
    }

    void absorb_feeders(Node& node) {
        if (node.kind != Kind::chain) return;
        for (std::size_t i = 0; i < node.inputs.size(); ++i) {
            const Node* maker = makers_[node.inputs[i]];
            if (maker == nullptr || !is_view(*maker) || !reads_whole(node, i)) continue;
            node.chain.operands[i] = maker->chain.operands[0];
            users_[maker->inputs[0]].push_back(&node);
            release(std::exchange(node.inputs[i], maker->inputs[0]), node);
        }
        for (std::size_t i = 0; i < std::min<std::size_t>(node.inputs.size(), 2); ++i) {
            const Id id = node.inputs[i];
            const Node* maker = makers_[id];
            if (maker == nullptr || (is_constant_[id] && !is_constant_[node.outputs[0]])) continue;
            // To compute again from one operand costs no more than to read the result.
            const bool is_cheap = maker->kind == Kind::chain && maker->inputs.size() == 1;
            const auto can = [&](const Node* user) { return can_continue(*user, id); };
            if ((users_[id].size() == 1 || is_cheap) && std::ranges::all_of(users_[id], can))
                return join(*maker, node, i);
        }
    }

private:
    [[nodiscard]] const Shape& shape(Id id) const { return draft_.values[id].array.shape; }

    [[nodiscard]] bool reads_whole(const Node& node, std::size_t i) const {
        return shape(node.inputs[i]) == shape(node.outputs[0]) &&
               is_plain(node.chain.operands[i], shape(node.outputs[0]));
    }

    /// Whether `node` could go on from where the maker of `id` ends.
    [[nodiscard]] bool can_continue(const Node& node, Id id) const {
        const Node& maker = *makers_[id];
        if (node.kind != Kind::chain || (maker.kind != Kind::chain && maker.kind != Kind::product)) return false;
        const auto i = static_cast<std::size_t>(std::ranges::find(node.inputs, id) - node.inputs.begin());
        const bool leads =
            i == 0 || (i == 1 && node.chain.links[0].takes_operand && swapped(node.chain.links[0].function));
        return leads && std::ranges::count(node.inputs, id) == 1 && reads_whole(node, i) &&
               maker.chain.operands.size() + node.chain.operands.size() - 1 <= max_operands &&
               maker.chain.links.size() + node.chain.links.size() <= max_links;
    }

    void join(const Node& maker, Node& node, std::size_t i) {
        if (i == 1) {
            std::swap(node.inputs[0], node.inputs[1]);
            std::swap(node.chain.operands[0], node.chain.operands[1]);
            node.chain.links[0].function = *swapped(node.chain.links[0].function);
        }
        const auto splice = [](auto& own, const auto& earlier) {
            own.erase(own.begin());
            own.insert(own.begin(), earlier.begin(), earlier.end());
        };
        node.operation.name = is_view(node) ? maker.operation.name : maker.operation.name + "+" + node.operation.name;
        node.kind = maker.kind;
        node.product = maker.product;
        node.chain.links.insert(node.chain.links.begin(), maker.chain.links.begin(), maker.chain.links.end());
        splice(node.chain.operands, maker.chain.operands);
        splice(node.inputs, maker.inputs);
        for (const Id id : maker.inputs) users_[id].push_back(&node);
        release(maker.outputs[0], node);
    }

    /// `user` reads `id` once less. With no user left, its maker reads nothing.
    void release(Id id, const Node& user) {
        users_[id].erase(std::ranges::find(users_[id], &user));
        if (!users_[id].empty()) return;
        for (const Id input : makers_[id]->inputs) users_[input].erase(std::ranges::find(users_[input], makers_[id]));
    }

    Draft& draft_;
    std::vector<const Node*> makers_;
    std::vector<std::vector<const Node*>> users_;
    std::vector<bool> is_constant_ = draft_.find_constants();
};

}  // namespace

void absorb_transposes(Draft& draft) {
    const Fuser fuser(draft);
    for (Node& node : draft.nodes) fuser.absorb_transposes(node);
}

void fuse(Draft& draft) {
    Fuser fuser(draft);
    for (Node& node : draft.nodes) fuser.absorb_feeders(node);
}

}  // namespace lanewise::nn::detail
