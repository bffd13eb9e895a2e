#include "llm/engine/kernels/tensor/product.hpp"

#include "llm/engine/kernels/tensor/product_kernel.hpp"
#include "message/message.hpp"

namespace lanewise::llm::tensor {
namespace {

template <WeightType W>
Result<void> multiply_shard(Launcher& launcher, const Product& product, const MatrixShard& shard) {
    const std::uint32_t count = product.input.count;
    const std::uint32_t vectors = vectors_per_group(count);
    const std::uint32_t runs = divide_up(count, vectors);
    const ProductShape shape{
        .count = count,
        .stride = product.stride,
        .offset = product.offset,
        .first_row = shard.first_row,
        .rows = shard.rows,
        .strips = divide_up(product.matrix.columns, strip_columns<W>),
        .division = Division::of(divide_up(shard.rows, block_rows), divide_up(product.matrix.columns, step_columns),
                                 std::max(launcher.compute_units / runs, 1U)),
        .epilogue = product.epilogue,
        .heads = product.heads,
        .first_head = product.first_head};
    const auto launch = [&](auto own_kernel) -> Result<void> {
        return launcher.stream.launch(
            Groups<product_threads>{runs * shape.division.shares}, own_kernel, shape, shard.tiles, product.input.words,
            product.input.factors, LW_TRY(or_empty(product.bias, shard.tiles)),
            LW_TRY(or_empty(product.rope, shard.tiles)), product.progress, product.output,
            LW_TRY(or_empty(product.cache, product.output)), product.exchange.sums, product.exchange.flags);
    };
    return vectors == few_vectors ? launch(kernel<tensor::product<W, few_vectors>>)
                                  : launch(kernel<tensor::product<W, many_vectors>>);
}

}  // namespace

Result<Exchange> Exchange::create(const Device& device, std::uint32_t batch) {
    const std::size_t groups = device.info().compute_units;
    return Exchange{LW_TRY(device.alloc<float>(groups * block_rows * vectors_per_group(batch))),
                    LW_TRY(device.alloc<std::uint32_t>(groups * product_subgroups))};
}

Result<void> multiply(Launcher& launcher, const Product& product) {
    for (const MatrixShard& shard : product.matrix.shards) {
        LW_TRY(with_weight_type(product.matrix.type, [&]<WeightType W>() -> Result<void> {
            if constexpr (std::same_as<W, F32>) {
                return failure(ErrorKind::unsupported, "tensor cores would round F32 weights");
            } else {
                return multiply_shard<W>(launcher, product, shard);
            }
        }));
    }
    return {};
}

}  // namespace lanewise::llm::tensor
