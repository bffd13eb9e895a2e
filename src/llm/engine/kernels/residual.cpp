#include "llm/engine/kernels/residual.hpp"

#include "llm/engine/kernels/finishing_cpu.hpp"
#include "llm/engine/kernels/group_reduce.hpp"
#include "llm/engine/kernels/own_element.hpp"
#include "llm/engine/weights/weight_type.hpp"

#include <algorithm>
#include <functional>

namespace lanewise::llm {
namespace {

using Threads = Group<OwnElement::threads>;

struct EmbeddingShape {
    formats::ElementType type;
    std::uint32_t width, rows, first_row, shard_rows;
    float scale;
};

/// Only the launch whose shard holds a token does anything for it. The next starts after it, on an empty device, and so
/// has a group on every multiprocessor.
void embed_tokens(Threads group, EmbeddingShape shape, Slice<const float> matrix, Slice<const float> positions,
                  Slice<const Progress> progress, Slice<const float> gains, Slice<float> sums, Slice<float> output) {
    const auto own = OwnElement::of(group, shape.width);
    // A pass may be queued before the host has seen `no_token`.
    const std::uint32_t row = std::min(progress[own.vector].token, shape.rows - 1) - shape.first_row;
    if (row >= shape.shard_rows) return;

    float value = 0;
    float gain = 0;
    if (own.exists()) {
        value = shape.scale * with_weight_type(shape.type, [&]<WeightType W> {
                    const auto* strips = reinterpret_cast<const W::Strip*>(matrix.unchecked().data());
                    const std::uint32_t strip =
                        row / tile_rows * divide_up(own.width, strip_columns<W>) + own.column / strip_columns<W>;
                    return W::value(strips[strip], row % tile_rows, own.column % strip_columns<W>);
                });
        if (!positions.empty()) value += positions[std::size_t{progress[own.vector].position} * own.width + own.column];
        gain = gains[own.column];
        sums[own.index()] = value;
    }
    own.publish(group, output, value, gain);
}

/// Each group finds a vector's statistics for itself, which is quicker than another launch.
template <class Term>
float mean_of(Threads group, const OwnElement& own, Slice<const float> vectors, Term term) {
    float sum = 0;
    // Many loads at a time, since their latency is all that this takes.
    constexpr std::uint32_t at_once = 16;
    const float* vector = &vectors.unchecked()[own.vector * own.width];
    for (std::uint32_t first = group.local_id(); first < own.width; first += at_once * group.size()) {
        LW_UNROLL
        for (std::uint32_t i = 0; i < at_once * group.size(); i += group.size()) {
            const float value = term(vector[std::min(first + i, own.width - 1)]);
            sum += first + i < own.width ? value : 0;
        }
    }
    return group_reduce(group, sum, std::plus{}) / static_cast<float>(own.width);
}

void add_block(Threads group, std::uint32_t groups, std::uint32_t width, std::uint32_t experts, float epsilon,
               Slice<const float> values, Slice<const float> own_gains, Slice<const Route> routes,
               Slice<const float> gains, Slice<float> sums, Slice<float> output) {
    if (is_spare(group, groups)) return;
    const auto own = OwnElement::of(group, width);
    const float gain = own.exists() ? gains[own.column] : 0;
    float factor = own.column < own_gains.size() ? own_gains[own.column] : 1;
    wait_for_previous_launch();

    float sum = own.exists() ? sums[own.index()] : 0;
    float addend = own.exists() && experts == 0 ? values[own.index()] : 0;
    if (!own_gains.empty())
        factor *= fast_inverse_root(mean_of(group, own, values, [](float x) { return x * x; }) + epsilon);
    if (own.exists()) {
        for (std::uint32_t route = own.vector * experts; route < (own.vector + 1) * experts; ++route) {
            addend += routes[route].weight * values[route * width + own.column];
        }
        sums[own.index()] = sum += addend * factor;
    }
    own.publish(group, output, sum, gain);
}

/// A group takes one vector.
void add_block_on_cpu(Group<1> group, std::uint32_t width, std::uint32_t experts, float epsilon,
                      Slice<const float> values, Slice<const float> own_gains, Slice<const Route> routes,
                      Slice<const float> gains, Slice<float> sums, Slice<float> output) {
    target::only<target::Feature::cpu>();
    const std::uint32_t parts = std::max(experts, 1U);
    const auto own = values.slice(group.id() * parts * width, parts * width).unchecked();
    float factor = 1;
    if (!own_gains.empty()) {
        float squares[block_values] = {};
        for (std::uint32_t first = 0; first < width; first += block_values) {
            cpu::for_each_in_block(width - first,
                                   [&](std::size_t i) { squares[i] += own[first + i] * own[first + i]; });
        }
        factor = fast_inverse_root(tree_sum<block_values>(squares) / static_cast<float>(width) + epsilon);
    }
    const Unchecked<float> out = activations_of(output, width, group.id());
    for (std::uint32_t first = 0; first < width; first += block_values) {
        float addends[block_values] = {};
        for (std::uint32_t part = 0; part < parts; ++part) {
            const float weight = factor * (experts != 0 ? routes[group.id() * experts + part].weight : 1);
            cpu::for_each_in_block(width - first,
                                   [&](std::size_t i) { addends[i] += weight * own[part * width + first + i]; });
        }
        if (!own_gains.empty())
            cpu::for_each_in_block(width - first,
                                   [&](std::size_t i) { addends[i] *= own_gains.unchecked()[first + i]; });
        cpu::add_to_block(addends, width - first, &sums.unchecked()[group.id() * width + first],
                          &gains.unchecked()[first], out, first / block_values);
    }
}

void layer_norm(Threads group, std::uint32_t groups, std::uint32_t width, float epsilon, Slice<const float> sums,
                Slice<const float> gains, Slice<const float> biases, Slice<float> output) {
    if (is_spare(group, groups)) return;
    const auto own = OwnElement::of(group, width);
    const float gain = own.exists() ? gains[own.column] : 0;
    const float bias = own.column < biases.size() ? biases[own.column] : 0;
    wait_for_previous_launch();

    const float mean = mean_of(group, own, sums, [](float x) { return x; });
    const float variance = mean_of(group, own, sums, [mean](float x) { return (x - mean) * (x - mean); });
    const float centred = own.exists() ? sums[own.index()] - mean : 0;
    own.publish(group, output, centred * fast_inverse_root(variance + epsilon) * gain + bias);
}

}  // namespace

Result<void> embed(Launcher& launcher, const Embedding& embedding, const ResidualStream& stream) {
    const DeviceMatrix& matrix = embedding.matrix;
    const auto positions = LW_TRY(or_empty(embedding.positions, stream.gain));
    for (const MatrixShard& shard : matrix.shards) {
        const EmbeddingShape shape{matrix.type,     stream.width, matrix.rows,
                                   shard.first_row, shard.rows,   embedding.scale};
        LW_TRY(launcher.stream.launch(OwnElement::grid(stream.count, stream.width), kernel<embed_tokens>, shape,
                                      shard.tiles, positions, embedding.progress, stream.gain, stream.sums,
                                      stream.output));
    }
    return {};
}

Result<void> add(Launcher& launcher, const Addend& addend, const ResidualStream& stream) {
    const auto own_gain = LW_TRY(or_empty(addend.gain, stream.gain));
    const auto launch = [&](auto grid, auto adder, auto... first) {
        return launcher.stream.launch(grid, adder, first..., stream.width, addend.experts, addend.epsilon,
                                      addend.values, own_gain, addend.routes, stream.gain, stream.sums, stream.output);
    };
    if (launcher.schedule == Schedule::cpu) return launch(Groups<1>{stream.count}, kernel<add_block_on_cpu>);
    const auto grid = OwnElement::grid(stream.count, stream.width);
    return launch(launcher.seated(grid, stream.count), kernel<add_block>, static_cast<std::uint32_t>(grid.count));
}

Result<void> normalise(Launcher& launcher, const ResidualStream& stream, const BufferSlice<float>& bias,
                       float epsilon) {
    const auto grid = OwnElement::grid(stream.count, stream.width);
    return launcher.stream.launch(launcher.seated(grid, stream.count), kernel<layer_norm>,
                                  static_cast<std::uint32_t>(grid.count), stream.width, epsilon, stream.sums,
                                  stream.gain, LW_TRY(or_empty(bias, stream.gain)), stream.output);
}

}  // namespace lanewise::llm
