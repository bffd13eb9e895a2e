// Dropout and shuffling. Each is a function of the seed, the step and the place in the whole batch, so a run can be
// resumed from its step alone, and does not depend on the number of ranks.

#include "nn/kernels/chance.hpp"
#include "message/message.hpp"
#include "nn/operations/building.hpp"

namespace lanewise::nn {
namespace {

using namespace detail;

Tensor drop(const Tensor& x, Dropout dropout) {
    const auto run = [=](const Stream& stream, Arrays in, Arrays out) {
        return run_dropout(stream, dropout, in[0], in[1], out[0]);
    };
    const auto gradient = [=](const Backward& use) { return std::vector{drop(use.gradients[0], dropout), Tensor()}; };
    return call({"dropout", run, gradient}, {.precision = CallTraits::Precision::follows, .is_for_training = true},
                {x, step_of(LW_TRY(x.graph()))}, {{x.shape()}})
        .front();
}

}  // namespace

Tensor dropout(const Tensor& x, float probability) {
    LW_TRY(check_floats("dropout", {x}));
    if (!(probability >= 0 && probability < 1)) {
        return failure(ErrorKind::invalid_argument, "dropout: the probability is {}, and must be from 0 and below 1",
                       probability);
    }
    GraphState& graph = *Access::state(x);
    return drop(
        x, {graph.seed, std::uint64_t{graph.ranks.rank()} * count_of(x.shape()), graph.random_streams++, probability});
}

Tensor shuffled_indices(const Graph& graph, std::int64_t count, std::int64_t batch) {
    const std::uint32_t ranks = graph.ranks().size();
    if (batch < 1 || batch > count || count > INT32_MAX || batch % ranks != 0) {
        return failure(ErrorKind::invalid_argument,
                       "shuffled_indices: a batch of {} must be a multiple of the {} ranks, and at most the {} "
                       "examples, which must be fewer than 2^31",
                       batch, ranks, count);
    }
    GraphState& state = *Access::state(graph);
    const auto share = static_cast<std::uint32_t>(batch / ranks);
    const Shuffle shuffle{state.seed, state.random_streams++, static_cast<std::uint32_t>(count),
                          static_cast<std::uint32_t>(batch), graph.ranks().rank() * share};
    const auto run = [=](const Stream& stream, Arrays in, Arrays out) {
        return run_shuffle(stream, shuffle, in[0], out[0]);
    };
    return call({"shuffle", run}, {}, {step_of(graph)}, {{{share}, Type::u32}}).front();
}

Batch shuffled(const Tensor& examples, const Tensor& labels, std::int64_t batch) {
    const Tensor indices = [&]() -> Tensor {
        LW_TRY(check_tensors("shuffled", {examples, labels}));
        if (examples.shape().empty() || labels.shape().empty() || examples.shape()[0] != labels.shape()[0]) {
            return mismatch("shuffled", "examples", examples.shape(), "labels", labels.shape(),
                            "their first sizes must be the same");
        }
        return shuffled_indices(LW_TRY(examples.graph()), examples.shape()[0], batch);
    }();
    return {embedding(examples, indices), embedding(labels, indices)};
}

}  // namespace lanewise::nn
