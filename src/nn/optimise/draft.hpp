#pragma once
// A copy of a graph that passes rewrite into a program.

#include "nn/graph/state.hpp"

#include <lanewise/nn/program.hpp>

namespace lanewise::nn::detail {

enum class Purpose : std::uint8_t { inference, training };

struct Draft {
    std::vector<Value> values;
    std::vector<Node> nodes;
    std::vector<Id> outputs;
    /// Once the aliases are gone: the value whose bytes each has.
    std::vector<Id> roots = {};

    Id add_value(Shape shape, Type type);
    /// A node that copies `from` to a new value of that type.
    Node copy_of(Id from, Type type);
    [[nodiscard]] std::vector<bool> find_outputs() const;
    /// Those that depend on constants alone. No output counts, since each run must write it.
    [[nodiscard]] std::vector<bool> find_constants() const;
    [[nodiscard]] Array array(Id id) const;
};

/// Each output has bytes of its own, to which nothing else is written.
Result<Draft> optimise(const std::vector<Tensor>& outputs, Purpose purpose, const CompileOptions& options);

void drop_dead_nodes(Draft& draft);
/// A product reads a factor that was just transposed from where it lay before.
void absorb_transposes(Draft& draft);
/// Stores in `bf16` what each node allows, and adds copies where a node needs another type. Needs: nothing fused yet.
void lower_precision(Draft& draft);
/// Joins each chain to the chains and products that feed it alone.
void fuse(Draft& draft);
/// Replaces aliases, and copies that change nothing, by `roots`.
void resolve_aliases(Draft& draft);

/// For each root, how many nodes must have run before nothing uses it again.
std::vector<std::size_t> find_ends(const Draft& draft);
/// Computes the constant nodes, and removes them.
Result<void> fold_constants(const Stream& stream, Draft& draft);
/// Gives bytes to each value that has none, sharing them between values that never live at once. Returns how many.
Result<std::size_t> share_buffers(const Stream& stream, Draft& draft);

/// Launches the nodes.
Result<void> issue(const Stream& stream, const Draft& draft, std::span<const Node> nodes);

}  // namespace lanewise::nn::detail
