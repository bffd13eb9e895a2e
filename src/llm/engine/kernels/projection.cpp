#include "llm/engine/kernels/projection.hpp"

#include "llm/engine/kernels/matvec_cpu.hpp"
#include "llm/engine/kernels/matvec_gpu.hpp"

#include <algorithm>

namespace lanewise::llm {
namespace {

/// As few rounds of one group a multiprocessor as will hold the matrix. The longest share sets the time,
/// so of those groups only as many are used as it takes with every share that long.
std::uint32_t gpu_groups(std::uint32_t units, std::uint32_t unit_tiles, std::uint32_t multiprocessors) {
    const std::uint32_t groups =
        std::min(units, round_up(divide_up(units, gpu::max_tiles / unit_tiles), multiprocessors));
    return divide_up(units, divide_up(units, groups));
}

}  // namespace

Result<void> project(Launcher& launcher, const Projection& projection) {
    const DeviceMatrix& matrix = projection.matrix;
    // A group makes whole blocks of output, and SwiGLU needs two tiles for one.
    const std::uint32_t unit_tiles = projection.epilogue == Epilogue::swiglu ? 2 : 1;
    const std::uint32_t units = divide_up(matrix.rows, tile_rows * unit_tiles);
    const std::uint32_t groups = launcher.schedule == Schedule::cpu
                                     ? divide_up(units, cpu::max_tiles / unit_tiles)
                                     : gpu_groups(units, unit_tiles, launcher.compute_units);

    const auto bias = LW_TRY(or_empty(projection.bias, projection.input));
    const auto table = LW_TRY(or_empty(projection.table, projection.input));
    const auto state = LW_TRY(or_empty(projection.state, projection.output));

    return with_weight_type(matrix.type, [&]<WeightType W> {
        const ProjectionShape shape{
            .rows = matrix.rows,
            .inverse_columns = 1.F / static_cast<float>(matrix.columns),
            .strips = divide_up(matrix.columns, strip_columns<W>),
            .unit_tiles = unit_tiles,
            .share = units / groups,
            .longer_shares = units % groups,
            .rms_epsilon = projection.rms_epsilon,
            .epilogue = projection.epilogue,
            .heads = projection.heads,
            .first_head = projection.first_head,
        };
        const auto launch = [&](auto grid, auto matvec) {
            return launcher.stream.launch(grid, matvec, shape, matrix.tiles, projection.input, bias, table,
                                          projection.progress, projection.output, state);
        };
        if (launcher.schedule == Schedule::cpu) return launch(Groups<cpu::threads>{groups}, kernel<cpu::matvec<W>>);
        const auto layout = ActivationLayout::of_buffer(projection.input.size());
        if (W::Input::last(layout) - W::Input::first(layout) <= gpu::staged_floats) {
            return launch(Groups<gpu::threads>{groups}, kernel<gpu::matvec<W, true>>);
        }
        return launch(Groups<gpu::threads>{groups}, kernel<gpu::matvec<W, false>>);
    });
}

}  // namespace lanewise::llm
