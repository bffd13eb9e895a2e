#include "llm/engine/kernels/projection.hpp"

#include "llm/engine/kernels/matvec_cpu.hpp"
#include "llm/engine/kernels/matvec_gpu.hpp"

namespace lanewise::llm {
namespace {

template <WeightType W>
Result<void> project_shard(Launcher& launcher, const Projection& projection, const MatrixShard& shard) {
    const std::uint32_t max_tiles = launcher.schedule == Schedule::cpu ? cpu::max_tiles : gpu::cuda_tuning.max_tiles;
    const auto [shape, groups] = plan_projection(launcher, projection, shard, strip_columns<W>, max_tiles);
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
    const auto layout = ActivationLayout::of_buffer(projection.input.size());
    // Each group would copy the input, which pays only while their latency sets the time.
    const bool has_few_groups = launcher.schedule == Schedule::cuda || groups <= 3 * launcher.compute_units;
    const auto launch_either = [&]<gpu::Tuning Staged, gpu::Tuning Wide> {
        return has_few_groups && W::Input::last(layout) - W::Input::first(layout) <= Staged.staged_floats
                   ? launch_tuned.template operator()<Staged>()
                   : launch_tuned.template operator()<Wide>();
    };
    return launcher.schedule == Schedule::webgpu
               ? launch_either.template operator()<gpu::webgpu_tuning, gpu::webgpu_wide_input_tuning>()
               : launch_either.template operator()<gpu::cuda_tuning, gpu::cuda_wide_input_tuning>();
}

}  // namespace

Result<void> project(Launcher& launcher, const Projection& projection) {
    for (const MatrixShard& shard : projection.matrix.shards) {
        if (launcher.is_hopper && LW_TRY(try_streaming(launcher, projection, shard))) continue;
        LW_TRY(with_weight_type(projection.matrix.type,
                                [&]<WeightType W> { return project_shard<W>(launcher, projection, shard); }));
    }
    return {};
}

}  // namespace lanewise::llm
