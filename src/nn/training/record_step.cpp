#include "nn/optimise/draft.hpp"
#include "nn/training/state.hpp"

#include <lanewise/algo/vector_algebra.hpp>

#include <algorithm>
#include <numeric>

namespace lanewise::nn::detail {
namespace {

/// In floats. A bucket is large enough to use a link well, and small enough to start early.
constexpr std::size_t bucket_size = 6 << 20;
constexpr std::size_t alignment = 64;

struct Bucket {
    BufferSlice<float> values;
    std::size_t end;  ///< How many nodes have run when it is ready.
};

/// Lays the outputs side by side, in the order in which they are ready. The gaps stay zero.
Result<std::vector<Bucket>> fill_buckets(const Stream& stream, Draft& draft) {
    const std::vector<std::size_t> ends = find_ends(draft);
    std::vector<Id> roots(draft.outputs.size());
    std::ranges::transform(draft.outputs, roots.begin(), [&](Id id) { return draft.roots[id]; });
    // The loss is last, so that it stays out of the gradients' norm.
    std::stable_sort(roots.begin(), roots.end() - 1, [&](Id a, Id b) { return ends[a] < ends[b]; });
    const auto count = [&](std::size_t i) { return count_of(draft.values[roots[i]].array.shape); };
    const auto room = [&](std::size_t i) { return (count(i) + alignment - 1) / alignment * alignment; };

    std::vector<Bucket> buckets;
    for (std::size_t first = 0, end = 0; first < roots.size(); first = end) {
        std::size_t size = room(end++);
        while (end < roots.size() && (size + room(end) <= bucket_size || end + 1 == roots.size())) size += room(end++);
        Bucket& bucket = buckets.emplace_back(LW_TRY(stream.alloc<float>(size)), 0);
        for (std::size_t i = first, offset = 0; i < end; offset += room(i++)) {
            draft.values[roots[i]].array.bytes = LW_TRY(LW_TRY(bucket.values.slice(offset, count(i))).as<std::byte>());
            bucket.end = std::max(bucket.end, ends[roots[i]]);
        }
    }
    return buckets;
}

}  // namespace

Result<void> record_step(TrainerState& state, const Gradients& gradients, const TrainerOptions& options) {
    const Stream stream = state.graph->stream();
    const dist::Communicator& ranks = state.graph->ranks;
    std::vector<Tensor> outputs = gradients.gradients;
    outputs.push_back(gradients.loss);
    Draft draft = LW_TRY(optimise(outputs, Purpose::training, options.compile));
    LW_TRY(fold_constants(stream, draft));
    const std::vector<Bucket> buckets = LW_TRY(fill_buckets(stream, draft));
    static_cast<void>(LW_TRY(share_buffers(stream, draft)));
    for (std::size_t i = 0; i < state.trained.size(); ++i)
        state.trained[i].gradient = LW_TRY(draft.array(draft.outputs[i]).as());
    state.step.loss = LW_TRY(draft.array(draft.outputs.back()).as());
    state.step.squares = LW_TRY(stream.alloc<float>(options.max_gradient_norm > 0 ? buckets.size() : 0));

    std::size_t done = 0;
    const auto issue_to = [&](std::size_t end) {
        const std::size_t first = std::exchange(done, end);
        return issue(stream, draft, std::span(draft.nodes).subspan(first, end - first));
    };
    if (ranks.transport() != dist::Transport::none) {
        for (const Bucket& bucket : buckets) {
            state.segments.push_back({LW_TRY(stream.record([&] { return issue_to(bucket.end); })), bucket.values});
        }
    }
    state.rest = LW_TRY(stream.record([&]() -> Result<void> {
        LW_TRY(issue_to(draft.nodes.size()));
        for (std::size_t i = 0; i < state.step.squares.size(); ++i) {
            const BufferSlice<float>& all = buckets[i].values;
            const auto part = LW_TRY(all.slice(0, all.size() - (i + 1 == buckets.size() ? alignment : 0)));
            LW_TRY(algo::dot(stream, part, part, LW_TRY(state.step.squares.slice(i, 1))));
        }
        LW_TRY(begin_update(stream, state.rule, options, ranks.size(), state.step));
        for (std::size_t i = 0; i < state.trained.size(); ++i) {
            Rule rule = state.rule;
            if (!options.decays_vectors && gradients.variables[i].shape().size() < 2)
                rule.coupled_decay = rule.decoupled_decay = 0;
            LW_TRY(update(stream, rule, state.step, state.trained[i]));
        }
        return {};
    }));
    return {};
}

}  // namespace lanewise::nn::detail
