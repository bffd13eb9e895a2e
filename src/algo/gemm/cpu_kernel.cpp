// GEMM on a processor. A thread has one block of the result. For each step it packs both factors into strips, and
// multiplies each pair of strips in vector registers.

#include "algo/gemm/cpu_kernel.hpp"

#include <lanewise/kernel.hpp>
#include <lanewise/target.hpp>

#include <algorithm>

namespace lanewise::algo::detail {
namespace {

constexpr GemmTuning tuning = cpu_gemm;
/// With two vectors across, twelve of x86-64's sixteen registers hold sums.
constexpr std::uint32_t strip_rows = 6;

/// The block of `factor` at `top` and `inner`, as strips of `Width` rows that each lie a column after another.
template <std::uint32_t Width, class T>
void pack(SumOf<T>* strips, const T* factor, const MatrixLayout& layout, std::uint32_t top, std::uint32_t rows,
          std::uint32_t inner, std::uint32_t depth) {
    for (std::uint32_t first = 0; first < rows; first += Width, strips += Width * depth) {
        const T* const corner = factor + layout.offset(0, top + first, inner);
        const std::uint32_t height = std::min(Width, rows - first);
        if (height < Width) std::fill_n(strips, Width * depth, 0);
        // NOLINTBEGIN(bugprone-signed-char-misuse): these are numbers.
        if (layout.row_stride == 1 && height == Width) {
            for (std::uint64_t k = 0; k < depth; ++k) {
                LW_UNROLL
                for (std::uint32_t i = 0; i < Width; ++i) strips[k * Width + i] = corner[k * layout.column_stride + i];
            }
            continue;
        }
        for (std::uint64_t i = 0; i < height; ++i) {
            for (std::uint64_t k = 0; k < depth; ++k) {
                strips[k * Width + i] = corner[i * layout.row_stride + k * layout.column_stride];
            }
        }
        // NOLINTEND(bugprone-signed-char-misuse)
    }
}

template <std::uint32_t Lanes, class Sum>
void multiply_strips(Sum* block, const Sum* left, const Sum* right, std::uint32_t depth) {
    using Vector = Sum __attribute__((ext_vector_type(Lanes)));
    const auto row = [&](std::uint32_t i) { return reinterpret_cast<Vector*>(block + i * tuning.columns); };
    Vector sums[strip_rows][2];
    LW_UNROLL
    for (std::uint32_t i = 0; i < 2 * strip_rows; ++i) sums[i / 2][i % 2] = row(i / 2)[i % 2];
    for (std::uint64_t k = 0; k < depth; ++k) {
        const auto* const columns = reinterpret_cast<const Vector*>(right) + 2 * k;
        LW_UNROLL
        for (std::uint32_t i = 0; i < 2 * strip_rows; ++i)
            sums[i / 2][i % 2] += left[k * strip_rows + i / 2] * columns[i % 2];
    }
    LW_UNROLL
    for (std::uint32_t i = 0; i < 2 * strip_rows; ++i) row(i / 2)[i % 2] = sums[i / 2][i % 2];
}

struct CpuProduct {
    GemmWork work;
    MatrixLayout a;
    MatrixLayout b;  ///< Transposed.
};

template <class Sum>
struct alignas(64) Workspace {
    Sum left[tuning.rows * tuning.depth];
    Sum right[tuning.columns * tuning.depth];
    Sum block[tuning.rows * tuning.columns];
};

template <std::uint32_t Lanes, class T>
void multiply_block(Workspace<SumOf<T>>& space, std::uint32_t number, const T* a, const T* b, SumOf<T>* partial,
                    const CpuProduct& product) {
    constexpr std::uint32_t strip_columns = 2 * Lanes;
    const GemmBlock block = product.work.block<tuning>(number);
    const std::uint32_t rows = std::min(tuning.rows, product.a.rows - block.top);
    const std::uint32_t columns = std::min(tuning.columns, product.b.rows - block.left);
    a += product.a.batches > 1 ? block.batch * product.a.batch_stride : 0;
    b += product.b.batches > 1 ? block.batch * product.b.batch_stride : 0;

    std::fill_n(space.block, round_up(rows, strip_rows) * tuning.columns, 0);
    const std::uint32_t first = block.part * product.work.steps * tuning.depth;
    const std::uint32_t last = std::min(product.a.columns, first + product.work.steps * tuning.depth);
    for (std::uint32_t inner = first; inner < last; inner += tuning.depth) {
        const std::uint32_t depth = std::min(tuning.depth, last - inner);
        pack<strip_rows>(space.left, a, product.a, block.top, rows, inner, depth);
        pack<strip_columns>(space.right, b, product.b, block.left, columns, inner, depth);
        for (std::uint32_t j = 0; j < columns; j += strip_columns) {
            for (std::uint32_t i = 0; i < rows; i += strip_rows) {
                multiply_strips<Lanes>(space.block + i * tuning.columns + j, space.left + i * depth,
                                       space.right + j * depth, depth);
            }
        }
    }

    const std::uint64_t above =
        std::uint64_t{block.part * product.work.batches + block.batch} * product.a.rows + block.top;
    for (std::uint32_t i = 0; i < rows; ++i) {
        std::copy_n(space.block + i * tuning.columns, columns, partial + (above + i) * product.b.rows + block.left);
    }
}

template <class T>
void cpu_product(Group<1> group, Slice<const T> a, Slice<const T> b, Slice<SumOf<T>> partial, CpuProduct product) {
    target::only<target::Feature::cpu>();
    auto& space = *group.shared<Workspace<SumOf<T>>, 1>().unchecked().data();
    const auto with_lanes = [&]<std::uint32_t Lanes> {
        multiply_block<Lanes>(space, group.id(), a.unchecked().data(), b.unchecked().data(), partial.unchecked().data(),
                              product);
    };
    if (target::has(target::Feature::avx512)) return with_lanes.template operator()<16>();
    if (target::has(target::Feature::avx2)) return with_lanes.template operator()<8>();
    with_lanes.template operator()<4>();
}

}  // namespace

template <class T>
Result<void> launch_cpu_gemm(const Stream& stream, const GemmPlan& plan, const Matrix<T>& a, const Matrix<T>& b,
                             const BufferSlice<SumOf<T>>& partial) {
    return stream.launch(Groups<1>{plan.groups}, kernel<cpu_product<T>>, a.elements(), b.elements(), partial,
                         CpuProduct{plan.work, a.layout(), b.layout().transposed()});
}

template decltype(launch_cpu_gemm<float>) launch_cpu_gemm<float>;
template decltype(launch_cpu_gemm<half>) launch_cpu_gemm<half>;
template decltype(launch_cpu_gemm<bfloat16>) launch_cpu_gemm<bfloat16>;
template decltype(launch_cpu_gemm<std::int8_t>) launch_cpu_gemm<std::int8_t>;

}  // namespace lanewise::algo::detail
