#include "llm/engine/kernels/product.hpp"

#include "llm/engine/kernels/matmul_cpu.hpp"
#include "llm/engine/kernels/matmul_gpu.hpp"

namespace lanewise::llm {
namespace {

template <WeightType W>
Result<void> multiply_shard(Launcher& launcher, const Product& product, const MatrixShard& shard) {
    const DeviceMatrix& matrix = product.matrix;
    const bool on_gpu = launcher.has_gpu_kernels && launcher.schedule != Schedule::cpu;
    ProductShape shape{.count = product.count,
                       .stride = product.stride,
                       .offset = product.offset,
                       .outputs_per_input = product.outputs_per_input,
                       .input = ActivationLayout::for_values(matrix.columns),
                       .inverse_columns = 1.F / static_cast<float>(matrix.columns),
                       .rms_epsilon = product.rms_epsilon,
                       .strips = divide_up(matrix.columns, strip_columns<W>),
                       .first_row = shard.first_row,
                       .rows = shard.rows,
                       .run = std::min(product.count, on_gpu ? gpu::matmul_run : cpu::matmul_run)};
    if (matrix.expert_rows != 0) {
        const std::uint32_t padded = round_up(matrix.expert_rows, 2 * tile_rows);
        shape.first_expert = shard.first_row / padded;
        shape.experts = shard.rows / padded;
        shape.first_row = 0;
        shape.rows = matrix.expert_rows;
        shape.run = 1;
    }
    const auto bias = LW_TRY(or_empty(product.bias, product.input));
    const std::uint64_t runs = divide_up(shape.count, shape.run);
    const auto launch = [&](auto grid, auto matmul) {
        return launcher.stream.launch(grid, matmul, shape, shard.tiles, product.input, bias, product.routes,
                                      product.output);
    };
    return on_gpu ? launch(Groups<gpu::matmul_threads>{runs * divide_up(shape.rows, gpu::matmul_rows)},
                           kernel<gpu::matmul<W>>)
                  : launch(Groups<1>{runs * divide_up(shape.rows, tile_rows)}, kernel<cpu::matmul<W>>);
}

}  // namespace

Result<void> multiply(Launcher& launcher, const Product& product) {
    for (const MatrixShard& shard : product.matrix.shards) {
        LW_TRY(with_weight_type(product.matrix.type,
                                [&]<WeightType W> { return multiply_shard<W>(launcher, product, shard); }));
    }
    return {};
}

}  // namespace lanewise::llm
