#include "nn/optimise/draft.hpp"

#include <algorithm>
#include <numeric>

namespace lanewise::nn::detail {
namespace {

std::size_t size_of(const Value& value) { return count_of(value.array.shape) * bytes_of(value.array.type); }

/// A value, and the nodes from its maker to its last user.
struct Life {
    Id id;
    std::size_t bytes;
    std::size_t first;
    std::size_t end;
};

struct Slot {
    BufferSlice<std::byte> bytes;
    std::vector<Life> tenants;
};

}  // namespace

void resolve_aliases(Draft& draft) {
    const std::vector<bool> is_output = draft.find_outputs();
    const std::vector<bool> is_constant = draft.find_constants();
    std::vector<bool> is_taken(draft.values.size());
    draft.roots.resize(draft.values.size());
    std::iota(draft.roots.begin(), draft.roots.end(), 0);
    for (const Node& node : draft.nodes) {
        const Id root = draft.roots[node.inputs[0]];
        const Id result = node.outputs[0];
        const Array& from = draft.values[node.inputs[0]].array;
        const Array& to = draft.values[result].array;
        const bool is_copy = node.kind == Kind::chain && node.chain.links.empty() && from.type == to.type &&
                             count_of(from.shape) == count_of(to.shape) && is_plain(node.chain.operands[0], to.shape);
        const bool can_give = draft.values[root].role == Role::computed && !is_constant[root] && !is_taken[root];
        if (node.kind != Kind::alias && !(is_copy && (can_give || !is_output[result]))) continue;
        draft.roots[result] = root;
        if (is_output[result]) is_taken[root] = true;
    }
    std::erase_if(draft.nodes, [&](const Node& node) { return draft.roots[node.outputs[0]] != node.outputs[0]; });
}

std::vector<std::size_t> find_ends(const Draft& draft) {
    std::vector<std::size_t> ends(draft.values.size());
    for (std::size_t index = 0; index < draft.nodes.size(); ++index) {
        for (const Id id : draft.nodes[index].inputs) ends[draft.roots[id]] = index + 1;
        for (const Id id : draft.nodes[index].outputs) ends[id] = index + 1;
    }
    return ends;
}

Result<void> fold_constants(const Stream& stream, Draft& draft) {
    const std::vector<bool> is_constant = draft.find_constants();
    const auto is_folded = [&](const Node& node) -> bool { return is_constant[node.outputs[0]]; };
    for (const Node& node : draft.nodes) {
        if (!is_folded(node)) continue;
        for (const Id id : node.outputs)
            draft.values[id].array.bytes = LW_TRY(stream.alloc_for_overwrite<std::byte>(size_of(draft.values[id])));
        LW_TRY(issue(stream, draft, {&node, 1}));
    }
    std::erase_if(draft.nodes, is_folded);
    return {};
}

// Each slot is a buffer of its own, since WebGPU binds all of a written buffer as writable.
Result<std::size_t> share_buffers(const Stream& stream, Draft& draft) {
    const std::vector<std::size_t> ends = find_ends(draft);
    std::vector<Life> lives;
    for (std::size_t index = 0; index < draft.nodes.size(); ++index) {
        for (const Id id : draft.nodes[index].outputs) {
            if (draft.values[id].array.bytes.size() == 0)
                lives.push_back({id, size_of(draft.values[id]), index, ends[id]});
        }
    }
    std::ranges::stable_sort(lives, std::greater{}, &Life::bytes);
    std::vector<Slot> slots;
    std::size_t total = 0;
    for (const Life& life : lives) {
        const auto overlaps = [&](const Life& other) { return other.first < life.end && life.first < other.end; };
        auto slot = std::ranges::find_if(
            slots, [&](const Slot& known) { return std::ranges::none_of(known.tenants, overlaps); });
        if (slot == slots.end()) {
            slot = slots.insert(slot, {LW_TRY(stream.alloc_for_overwrite<std::byte>(life.bytes))});
            total += life.bytes;
        }
        slot->tenants.push_back(life);
        draft.values[life.id].array.bytes = LW_TRY(slot->bytes.slice(0, life.bytes));
    }
    return total;
}

}  // namespace lanewise::nn::detail
