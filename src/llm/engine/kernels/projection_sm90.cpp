#include "llm/engine/kernels/matvec_sm90.hpp"
#include "llm/engine/kernels/projection.hpp"

namespace lanewise::llm {
namespace {

template <WeightType W>
Result<bool> stream_shard(Launcher& launcher, const Projection& projection, const MatrixShard& shard) {
    constexpr std::uint32_t least_readers = 8;
    constexpr std::uint32_t reader_bytes = gpu::chunk_stages * sizeof(gpu::Chunk<W>);
    const auto layout = ActivationLayout::of_buffer(projection.input.size());
    const std::size_t input_bytes = sizeof(float) * (W::Input::last(layout) - W::Input::first(layout));
    if (projection.matrix.columns % (gpu::chunk_pieces * W::piece_values) != 0 ||
        input_bytes + least_readers * reader_bytes > seat_bytes)
        return false;

    const auto readers = std::min<std::uint32_t>((seat_bytes - input_bytes) / reader_bytes, gpu::streaming_subgroups);
    const ProjectionPlan plan = plan_projection(launcher, projection, shard, strip_columns<W>, gpu::streaming_tiles);
    // Every launch asks for as much, so that exactly two groups fit.
    LW_TRY(launcher.stream.launch(Groups<gpu::streaming_threads>{plan.groups, seat_bytes},
                                  kernel<gpu::streaming_matvec<W>>, plan.shape, readers, shard.tiles, projection.input,
                                  LW_TRY(or_empty(projection.bias, projection.input)),
                                  LW_TRY(or_empty(projection.table, projection.input)), projection.progress,
                                  projection.output, LW_TRY(or_empty(projection.state, projection.output))));
    return true;
}

}  // namespace

Result<bool> try_streaming(Launcher& launcher, const Projection& projection, const MatrixShard& shard) {
    return with_weight_type(projection.matrix.type,
                            [&]<WeightType W> { return stream_shard<W>(launcher, projection, shard); });
}

}  // namespace lanewise::llm
