#include "llm/engine/kernels/projection.hpp"

#include <algorithm>

namespace lanewise::llm {
namespace {

/// How many groups share `units` units of `unit_tiles` tiles.
std::uint32_t group_count(const Launcher& launcher, std::uint32_t units, std::uint32_t unit_tiles,
                          std::uint32_t max_tiles) {
    if (launcher.schedule == Schedule::webgpu) return units;
    if (launcher.schedule == Schedule::cpu) return divide_up(units, max_tiles / unit_tiles);
    // As few rounds of one group a multiprocessor as will hold the matrix. The longest share sets the time,
    // so of those groups only as many are used as it takes with every share that long.
    const std::uint32_t fewest = divide_up(units, max_tiles / unit_tiles);
    if (launcher.is_hopper) return round_up(fewest, launcher.compute_units);
    const std::uint32_t groups = std::min(units, round_up(fewest, launcher.compute_units));
    return divide_up(units, divide_up(units, groups));
}

}  // namespace

ProjectionPlan plan_projection(const Launcher& launcher, const Projection& projection, const MatrixShard& shard,
                               std::uint32_t strip_columns, std::uint32_t max_tiles) {
    // A group makes whole blocks of output, and a gate needs two tiles for one.
    const std::uint32_t unit_tiles =
        projection.epilogue == Epilogue::swiglu || projection.epilogue == Epilogue::geglu ? 2 : 1;
    const std::uint32_t units = divide_up(shard.rows, tile_rows * unit_tiles);
    const std::uint32_t groups = group_count(launcher, units, unit_tiles, max_tiles);
    const ProjectionShape shape{
        .rows = projection.matrix.rows,
        .inverse_columns = 1.F / static_cast<float>(projection.matrix.columns),
        .strips = divide_up(projection.matrix.columns, strip_columns),
        .first_row = shard.first_row,
        .unit_tiles = unit_tiles,
        .share = units / groups,
        .longer_shares = units % groups,
        .rms_epsilon = projection.rms_epsilon,
        .epilogue = projection.epilogue,
        .heads = projection.heads,
        .first_head = projection.first_head,
    };
    return {shape, groups};
}

}  // namespace lanewise::llm
