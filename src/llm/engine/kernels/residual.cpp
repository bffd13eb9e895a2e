#include "llm/engine/kernels/residual.hpp"

#include "llm/engine/kernels/activations.hpp"
#include "llm/engine/kernels/group_reduce.hpp"
#include "llm/engine/weights/weight_type.hpp"

#include <algorithm>
#include <functional>

namespace lanewise::llm {
namespace {

constexpr std::uint32_t threads = 256;

/// Publishes each thread's element of a vector `width` long.
void publish_own(Group<threads> group, Slice<float> output, std::uint32_t width, float value, float gain) {
    const std::uint32_t first = group.id() * threads;
    const std::uint32_t count = std::min(threads, round_up(width, block_values) - first);
    publish<threads>(group, output.unchecked(), first, count, {group.local_id(), value, gain});
}

/// Only the launch whose shard holds the token does anything.
template <WeightType W>
void embed_token(Group<threads> group, std::uint32_t rows, std::uint32_t first_row, std::uint32_t shard_rows,
                 Slice<const float> matrix, Slice<const float> positions, Slice<const std::uint32_t> tokens,
                 Slice<const Progress> progress, Slice<const float> gains, Slice<float> residual, Slice<float> output) {
    allow_next_launch();
    const auto width = static_cast<std::uint32_t>(residual.size());
    const std::uint32_t column = group.global_id();
    const std::uint32_t position = progress[0].position;
    // A pass may be queued before the host has seen `no_token`.
    const std::uint32_t row = std::min(tokens[position], rows - 1) - first_row;
    if (row >= shard_rows) return;

    float value = 0;
    float gain = 0;
    if (column < width) {
        const auto strips = matrix.as<typename W::Strip>().unchecked();
        const std::uint32_t strip = row / tile_rows * divide_up(width, strip_columns<W>) + column / strip_columns<W>;
        value = W::value(strips[strip], row % tile_rows, column % strip_columns<W>);
        if (!positions.empty()) value += positions[std::size_t{position} * width + column];
        gain = gains[column];
        residual[column] = value;
    }
    publish_own(group, output, width, value, gain);
}

/// Each group finds the statistics for itself, which is quicker than another launch.
void layer_norm(Group<threads> group, float epsilon, Slice<const float> residual, Slice<const float> gains,
                Slice<const float> biases, Slice<float> output) {
    allow_next_launch();
    const auto width = static_cast<std::uint32_t>(residual.size());
    const std::uint32_t column = group.global_id();
    const float gain = column < width ? gains[column] : 0;
    const float bias = column < biases.size() ? biases[column] : 0;
    wait_for_previous_launch();

    const auto mean_of = [&](auto term) {
        float sum = 0;
        for (std::uint32_t i = group.local_id(); i < width; i += threads) sum += term(residual[i]);
        return group_reduce(group, sum, std::plus{}) / static_cast<float>(width);
    };
    const float mean = mean_of([](float x) { return x; });
    const float variance = mean_of([mean](float x) { return (x - mean) * (x - mean); });
    const float centred = column < width ? residual[column] - mean : 0;
    publish_own(group, output, width, centred * fast_inverse_root(variance + epsilon) * gain + bias, 1);
}

}  // namespace

Result<void> embed(Launcher& launcher, const Embedding& embedding) {
    const DeviceMatrix& matrix = embedding.matrix;
    const auto positions = LW_TRY(or_empty(embedding.positions, embedding.gain));
    for (const MatrixShard& shard : matrix.shards) {
        LW_TRY(with_weight_type(matrix.type, [&]<WeightType W> {
            return launcher.stream.launch(Groups<threads>{divide_up(matrix.columns, threads)}, kernel<embed_token<W>>,
                                          matrix.rows, shard.first_row, shard.rows, shard.tiles, positions,
                                          embedding.tokens, embedding.progress, embedding.gain, embedding.residual,
                                          embedding.output);
        }));
    }
    return {};
}

Result<void> normalise(Launcher& launcher, const LayerNorm& norm) {
    const auto bias = LW_TRY(or_empty(norm.bias, norm.gain));
    return launcher.stream.launch(Groups<threads>{divide_up(norm.residual.size(), threads)}, kernel<layer_norm>,
                                  norm.epsilon, norm.residual, norm.gain, bias, norm.output);
}

}  // namespace lanewise::llm
