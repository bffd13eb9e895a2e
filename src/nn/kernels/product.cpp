// A product and its chain. GEMM's epilogue does the usual chain of a layer; any other is a pass of its own, in place.

#include "nn/kernels/product.hpp"

#include "nn/kernels/elementwise.hpp"

#include <lanewise/algo/activation.hpp>
#include <lanewise/algo/fused_gemm.hpp>

#include <optional>

namespace lanewise::nn::detail {
namespace {

constexpr std::uint64_t most_small_operations = 1 << 25;
constexpr std::uint32_t longest_small_inner = 4096;

/// A bias, then ReLU or GELU, then an addend. Each may be absent.
struct LayerEnd {
    std::uint32_t rows;
    std::uint32_t columns;
    bool has_relu = false;
    bool has_gelu = false;

    template <class T>
    float operator()(float sum, algo::MatrixIndex at, Slice<const float> bias, Slice<const T> addend) const {
        if (!bias.empty()) sum += bias.unchecked()[at.column];
        if (has_gelu) sum = algo::Gelu{}(sum);
        sum = has_relu && sum < 0 ? 0 : sum;
        if (!addend.empty()) sum += addend.unchecked()[(at.batch * rows + at.row) * columns + at.column];
        return sum;
    }
};

struct Layer {
    LayerEnd end;
    BufferSlice<std::byte> bias;
    BufferSlice<std::byte> addend;
};

std::optional<Layer> as_layer(const Product& product, const Chain& chain, std::span<const Array> operands,
                              const BufferSlice<std::byte>& none) {
    const Array& result = operands.front();
    Layer layer{{product.rows, product.columns}, none, none};
    std::size_t link = 0;
    std::size_t operand = 1;
    const auto takes = [&](Function function) {
        const bool is_next = link < chain.links.size() && chain.links[link].function == function;
        link += is_next ? 1 : 0;
        return is_next;
    };
    const auto adds = [&](const Shape& shape, Type type) {
        return link < chain.links.size() && chain.links[link].takes_operand && operands[operand].type == type &&
               chain.operands[operand] == reading_of(shape, result.shape) && takes(Function::add);
    };
    if (result.shape.back() == product.columns && adds({product.columns}, Type::f32))
        layer.bias = operands[operand++].bytes;
    layer.end.has_relu = takes(Function::relu);
    layer.end.has_gelu = !layer.end.has_relu && takes(Function::gelu);
    if (adds(result.shape, result.type)) layer.addend = operands[operand].bytes;
    return link == chain.links.size() ? std::optional(layer) : std::nullopt;
}

template <class T>
Result<algo::Matrix<T>> matrix_of(const Array& array, std::uint32_t batches, std::uint32_t rows, std::uint32_t columns,
                                  bool is_transposed) {
    if (is_transposed) return LW_TRY(matrix_of<T>(array, batches, columns, rows, false)).transposed();
    return algo::matrix(LW_TRY(array.as<T>()), Extent{batches, rows, columns});
}

template <class T, class Out>
Result<void> multiply(const Stream& stream, const Product& product, std::span<const Array> factors, const Chain& chain,
                      std::span<const Array> operands) {
    const auto a = LW_TRY(matrix_of<T>(factors[0], product.batches, product.rows, product.inner, product.transposes_a));
    const auto b =
        LW_TRY(matrix_of<T>(factors[1], product.batches, product.inner, product.columns, product.transposes_b));
    const auto c = LW_TRY(matrix_of<Out>(operands[0], product.batches, product.rows, product.columns, false));
    if (chain.links.empty()) return algo::gemm(stream, a, b, c);
    if constexpr (std::same_as<T, Out>) {
        if (const auto layer = as_layer(product, chain, operands, LW_TRY(factors[0].bytes.slice(0, 0)))) {
            return algo::gemm(stream, a, b, c, {}, layer->end, LW_TRY(layer->bias.as<float>()),
                              LW_TRY(layer->addend.as<T>()));
        }
    }
    LW_TRY(algo::gemm(stream, a, b, c));
    return run_chain(stream, chain, operands, operands[0]);
}

}  // namespace

Result<void> run_product(const Stream& stream, const Product& product, const Chain& chain,
                         std::span<const Array> inputs, const Array& result) {
    std::vector<Array> operands(inputs.begin() + 1, inputs.end());
    operands.front() = result;
    if (inputs[0].type == Type::bf16) {
        return (result.type == Type::bf16 ? multiply<bfloat16, bfloat16>
                                          : multiply<bfloat16, float>)(stream, product, inputs, chain, operands);
    }
    const bool is_small = product.inner <= longest_small_inner &&
                          std::uint64_t{count_of(result.shape)} * product.inner <= most_small_operations;
    if (is_small && LW_TRY(stream.device()).info().kind != DeviceKind::cpu) {
        return run_small_product(stream, product, inputs[0], inputs[1], chain, operands);
    }
    return multiply<float, float>(stream, product, inputs, chain, operands);
}

}  // namespace lanewise::nn::detail
