#include "device/run_kernel.hpp"

#include <algorithm>
#include <array>

namespace lanewise::test {
namespace {

template <class Function>
void check_against_host(const Device& device, const Words& input, Function function) {
    CHECK(must(map_on(device, input, function)) == map_on_host(input, function));
}

Word fibonacci(Word n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

Word ackermann(Word m, Word n) {
    if (m == 0) return n + 1;
    return ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
}

TEST_CASE("a function may call itself more than once", "[recursion]") {
    const Device device = GENERATE(every_device());
    check_against_host(device, random_words(100, 18), [](Word x) { return fibonacci(x); });
    check_against_host(device, random_words(100, 16), [](Word x) { return ackermann(x / 4, x % 4); });
}

/// Too large for registers, so it is passed and returned through memory.
struct Summary {
    std::array<Word, 6> values;
};

Summary summarise(Summary path, Word node) {
    path.values[node % 6] += node;
    if (node > 40) return path;
    Summary left = summarise(path, node * 2);
    const Summary right = summarise(path, node * 2 + 1);
    for (Word i = 0; i < 6; ++i) left.values[i] = left.values[i] * 3 + right.values[5 - i] + path.values[i];
    return left;
}

struct Ancestor {
    Ancestor* parent;
    Word visits;
};

Word visit(Ancestor* parent, Word depth) {
    Ancestor self{parent, depth};
    for (Ancestor* above = parent; above != nullptr; above = above->parent) ++above->visits;
    Word below = 0;
    for (Word child = 0; child < depth; ++child) below = below * 7 + visit(&self, child);
    return below + self.visits;
}

TEST_CASE("each call has its own locals, which deeper calls can reach", "[recursion]") {
    const Device device = GENERATE(every_device());
    check_against_host(device, random_words(64, 50), [](Word x) { return summarise({}, x + 1).values[x % 6]; });
    check_against_host(device, random_words(64, 7), [](Word x) { return visit(nullptr, x); });
}

Word measure(Summary path, Word node);
void grow(Word& total, Word node);

Summary spread(Word node) {
    if (node < 3) return {{node, 1, 2, 3, 4, 5}};
    Summary summary = spread(node - 3);
    summary.values[node % 6] += measure(summary, node / 2);
    return summary;
}

Word measure(Summary path, Word node) {
    grow(path.values[node % 6], node);
    return node < 2 ? path.values[1] : measure(path, node - 2) * 3 + path.values[node % 6];
}

void grow(Word& total, Word node) {
    if (node == 0) return;
    grow(total, node / 2);
    total = total * 5 + spread(node - 1).values[node % 6];
}

Word sum_of_fibonacci(Word n) { return n == 0 ? 0 : sum_of_fibonacci(n - 1) * 3 ^ fibonacci(n); }

TEST_CASE("recursive functions of different types may call each other", "[recursion]") {
    const Device device = GENERATE(every_device());
    check_against_host(device, random_words(32, 10), [](Word x) { return spread(x).values[x % 6]; });
    check_against_host(device, random_words(32, 10), [](Word x) { return sum_of_fibonacci(x); });
}

TEST_CASE("std::sort sorts enough values to recurse", "[recursion]") {
    const Device device = GENERATE(every_device());
    check_against_host(device, random_words(64), [](Word seed) {
        std::array<Word, 150> values;
        for (Word& value : values) value = (seed = seed * 1664525 + 1013904223) >> 24;
        std::sort(values.begin(), values.end());
        Word hash = 0;
        for (const Word value : values) hash = hash * 31 + value;
        return hash;
    });
}

Word walk_tree(Input tree, Word node) {
    if (node >= tree.size()) return 1;
    return (walk_tree(tree, node * 2 + 1) * 3 + tree[node]) ^ walk_tree(tree, node * 2 + 2);
}

TEST_CASE("threads may recurse to different depths between barriers", "[recursion]") {
    const Device device = GENERATE(every_device());
    const Words tree = random_words(64 * 2);
    Words walks(tree.size() * 2 + 1, 1);
    for (std::size_t i = tree.size(); i-- > 0;) walks[i] = (walks[i * 2 + 1] * 3 + tree[i]) ^ walks[i * 2 + 2];

    CHECK(must(run_groups<64>(device, tree, [](Group<64> group, Input in, Output out) {
              const auto results = group.shared<Word, 64>();
              results[group.local_id()] = walk_tree(in, group.global_id());
              group.barrier();
              out[group.global_id()] = results[63 - group.local_id()];
          })) == tabulate(tree.size(), [&](Word i) { return walks[i ^ 63]; }));
}

constexpr Word descent_line = __LINE__ + 1;
Word descend(Word n) { return n == 0 ? 1 : (descend(n - 1) * 5 + n) % 1009; }

Word fork_for_ever(Word n) { return n == 0 ? 1 : fork_for_ever(n + 1) / 3 - fork_for_ever(n + 2); }

TEST_CASE("recursion beyond the stack is a fault", "[recursion]") {
    const Device device = GENERATE(every_device());
    const auto deep = [](Word x) { return descend(x); };
    const Word frames = device.info().kind == DeviceKind::webgpu ? 256 : 1024;
    check_against_host(device, {frames - 1}, deep);

    const Error error = error_of(map_on(device, Words{3, frames}, deep));
    CHECK(error.kind() == ErrorKind::kernel_fault);
    CHECK(error.message().contains("recursion is deeper than " + std::to_string(frames) + " calls"));
    CHECK(error.location().value().line == descent_line);

    const Error runaway = error_of(map_on(device, Words{1}, [](Word x) { return fork_for_ever(x); }));
    CHECK(runaway.message().contains("recursion is deeper than"));
}

}  // namespace
}  // namespace lanewise::test
