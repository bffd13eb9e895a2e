// A product too small to fill a GPU with GEMM's blocks, whose time is the number of loads that wait for each other. A
// group makes 16 by 16 results, and its threads share the inner dimension 16 ways.

#include "nn/kernels/chain_code.hpp"
#include "nn/kernels/product.hpp"

namespace lanewise::nn::detail {
namespace {

constexpr std::uint32_t side = 16;
constexpr std::uint32_t ways = 16;
/// Of a thread's square of sums.
constexpr std::uint32_t own = 4;
/// How many inner indices a thread loads before it uses one.
constexpr std::uint32_t depth = 4;

/// Four lines of a factor. One beyond its edge repeats the last.
struct Lines {
    Lines(std::uint32_t batch, std::uint32_t first, std::uint32_t count, std::uint32_t inner, bool runs_down)
        : stride(runs_down ? count : 1) {
        LW_UNROLL
        for (std::uint32_t i = 0; i < own; ++i)
            starts[i] = batch * count * inner + std::min(first + i, count - 1) * (runs_down ? 1 : inner);
    }
    [[nodiscard]] Floats<own> at(Slice<const float> factor, std::uint32_t k) const {
        return floats_of<own>([&](std::uint32_t i) { return factor.unchecked()[starts[i] + k * stride]; });
    }

    std::uint32_t stride;
    std::uint32_t starts[own];
};

void multiply_small(Group<side * side> group, Product product, ChainCode code, Slice<const float> a,
                    Slice<const float> b, Bytes second, Bytes third, Bytes fourth, Slice<std::byte> result) {
    target::only<target::Feature::ptx, target::Feature::wgsl, target::Feature::check>();
    const std::uint32_t across = divide_up(product.columns, side);
    const std::uint32_t down = divide_up(product.rows, side);
    const std::uint32_t batch = group.id() / across / down;
    const std::uint32_t top = group.id() / across % down * side;
    const std::uint32_t left = group.id() % across * side;
    const std::uint32_t way = group.local_id() / side;
    const std::uint32_t own_top = group.local_id() / own % own * own;
    const std::uint32_t own_left = group.local_id() % own * own;
    const Lines rows(batch, top + own_top, product.rows, product.inner, product.transposes_a);
    const Lines columns(batch, left + own_left, product.columns, product.inner, !product.transposes_b);

    float sums[own * own] = {};
    LW_UNROLL_BY(1)
    for (std::uint32_t first = way * depth; first < product.inner; first += ways * depth) {
        LW_UNROLL
        for (std::uint32_t step = 0; step < depth; ++step) {
            const std::uint32_t k = std::min(first + step, product.inner - 1);
            const Floats<own> from_a = rows.at(a, k);
            const Floats<own> from_b = columns.at(b, k);
            LW_UNROLL
            for (std::uint32_t i = 0; i < own * own; ++i)
                sums[i] += (k == first + step ? from_a[i / own] : 0) * from_b[i % own];
        }
    }
    const auto parts = group.shared<float, ways * side * side>().unchecked();
    LW_UNROLL
    for (std::uint32_t i = 0; i < own * own; ++i)
        parts[(way * side + own_top + i / own) * side + own_left + i % own] = sums[i];
    group.barrier();
    float sum = 0;
    LW_UNROLL
    for (std::uint32_t part = 0; part < ways; ++part) sum += parts[part * side * side + group.local_id()];
    const std::uint32_t row = top + group.local_id() / side;
    const std::uint32_t column = left + group.local_id() % side;
    if (row >= product.rows || column >= product.columns) return;
    code.run<1, 1>((batch * product.rows + row) * product.columns + column, {second, second, third, fourth}, result,
                   {sum});
}

}  // namespace

Result<void> run_small_product(const Stream& stream, const Product& product, const Array& a, const Array& b,
                               const Chain& chain, std::span<const Array> operands) {
    const Array& result = operands.front();
    const Groups<side * side> groups{product.batches * divide_up(product.rows, side) *
                                     divide_up(product.columns, side)};
    return stream.launch(groups, kernel<multiply_small>, product, ChainCode(chain, operands, result), LW_TRY(a.as()),
                         LW_TRY(b.as()), LW_TRY(operand_bytes(operands, 1)), LW_TRY(operand_bytes(operands, 2)),
                         LW_TRY(operand_bytes(operands, 3)), result.bytes);
}

}  // namespace lanewise::nn::detail
