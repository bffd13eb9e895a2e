#include "llm/engine/kernels/projection.hpp"

#include "llm/engine/kernels/matvec_cpu.hpp"
#include "llm/engine/kernels/matvec_gpu.hpp"

#include <algorithm>

namespace lanewise::llm {
namespace {

/// How many groups share `units` units of `unit_tiles` tiles.
std::uint32_t group_count(const Launcher& launcher, std::uint32_t units, std::uint32_t unit_tiles) {
    if (launcher.schedule == Schedule::webgpu) return units;
    if (launcher.schedule == Schedule::cpu) return divide_up(units, cpu::max_tiles / unit_tiles);
    // As few rounds of one group a multiprocessor as will hold the matrix. The longest share sets the time,
    // so of those groups only as many are used as it takes with every share that long.
    const std::uint32_t fewest = divide_up(units, gpu::cuda_tuning.max_tiles / unit_tiles);
    const std::uint32_t groups = std::min(units, round_up(fewest, launcher.compute_units));
    return divide_up(units, divide_up(units, groups));
}

template <WeightType W>
Result<void> project_shard(Launcher& launcher, const Projection& projection, const MatrixShard& shard) {
    // A group makes whole blocks of output, and a gate needs two tiles for one.
    const std::uint32_t unit_tiles =
        projection.epilogue == Epilogue::swiglu || projection.epilogue == Epilogue::geglu ? 2 : 1;
    const std::uint32_t units = divide_up(shard.rows, tile_rows * unit_tiles);
    const std::uint32_t groups = group_count(launcher, units, unit_tiles);
    const ProjectionShape shape{
        .rows = projection.matrix.rows,
        .inverse_columns = 1.F / static_cast<float>(projection.matrix.columns),
        .strips = divide_up(projection.matrix.columns, strip_columns<W>),
        .first_row = shard.first_row,
        .unit_tiles = unit_tiles,
        .share = units / groups,
        .longer_shares = units % groups,
        .rms_epsilon = projection.rms_epsilon,
        .epilogue = projection.epilogue,
        .heads = projection.heads,
        .first_head = projection.first_head,
    };
    const auto bias = LW_TRY(or_empty(projection.bias, projection.input));
    const auto table = LW_TRY(or_empty(projection.table, projection.input));
    const auto state = LW_TRY(or_empty(projection.state, projection.output));
    const auto launch = [&](auto grid, auto matvec) {
        return launcher.stream.launch(grid, matvec, shape, shard.tiles, projection.input, bias, table,
                                      projection.progress, projection.output, state);
    };
    const auto launch_tuned = [&]<gpu::Tuning T> {
        return launch(Groups<T.threads>{groups}, kernel<gpu::matvec<W, T>>);
    };

    if (launcher.schedule == Schedule::cpu) return launch(Groups<1>{groups}, kernel<cpu::matvec<W>>);
    if (launcher.schedule == Schedule::webgpu) return launch_tuned.template operator()<gpu::webgpu_tuning>();
    const auto layout = ActivationLayout::of_buffer(projection.input.size());
    return W::Input::last(layout) - W::Input::first(layout) <= gpu::cuda_tuning.staged_floats
               ? launch_tuned.template operator()<gpu::cuda_tuning>()
               : launch_tuned.template operator()<gpu::cuda_wide_input_tuning>();
}

}  // namespace

Result<void> project(Launcher& launcher, const Projection& projection) {
    for (const MatrixShard& shard : projection.matrix.shards) {
        LW_TRY(with_weight_type(projection.matrix.type,
                                [&]<WeightType W> { return project_shard<W>(launcher, projection, shard); }));
    }
    return {};
}

}  // namespace lanewise::llm
