#include <lanewise/detail/algo/gemm/plan.hpp>

#include "algo/matrix_shape.hpp"
#include "message/message.hpp"

#include <lanewise/algo/transpose.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace lanewise::algo::detail {
namespace {

/// A side and a block beyond it stay below 2^31, which is the tensor copy engine's limit.
constexpr std::uint32_t longest_side = 2'000'000'000;
constexpr std::uint32_t hopper = 90;
constexpr std::uint32_t ampere = 80;
constexpr std::uint32_t large_scalar_shared_bytes = 17 << 10;
constexpr std::uint32_t chunk_bytes = 16;

struct Candidate {
    GemmMethod method;
    GemmTuning tuning;

    [[nodiscard]] std::uint64_t blocks(const MatrixLayout& c) const {
        return std::uint64_t{divide_up(c.rows, tuning.rows)} * divide_up(c.columns, tuning.columns) * c.batches;
    }
    [[nodiscard]] std::uint32_t steps(const GemmOperand& a) const {
        const bool counts_bytes = method == GemmMethod::large_tensor || method == GemmMethod::small_tensor;
        return divide_up(a.layout.columns, tuning.depth / (counts_bytes ? a.element_bytes : 1));
    }
    /// Of the inner dimension.
    [[nodiscard]] std::uint32_t parts(const GemmOperand& a, const MatrixLayout& c, std::uint32_t units) const {
        return std::max(1U, std::min(static_cast<std::uint32_t>(units * tuning.resident / blocks(c)),
                                     steps(a) / gemm_least_split_steps));
    }
    /// The busiest multiprocessor's, in no unit.
    [[nodiscard]] double time(const GemmOperand& a, const MatrixLayout& c, std::uint32_t units) const {
        const std::uint32_t split = parts(a, c, units);
        const double depth = static_cast<double>(a.layout.columns) / split + (split > 1 ? gemm_split_cost : 1);
        return static_cast<double>(divide_up(blocks(c) * split, units)) * depth * tuning.rows * tuning.columns /
               tuning.speed;
    }
};

Candidate choose(const DeviceInfo& device, const GemmOperand& a, const MatrixLayout& c, const GemmOptions& options) {
    if (device.kind == DeviceKind::cpu) return {GemmMethod::cpu, cpu_gemm};
    std::vector<Candidate> candidates;
    if ((a.element_bytes < sizeof(float) || options.allow_tf32) &&
        (device.compute_capability >= ampere || device.kind == DeviceKind::check)) {
        if (device.compute_capability == hopper) candidates.push_back({GemmMethod::large_tensor, large_tensor_gemm});
        candidates.push_back({GemmMethod::small_tensor, small_tensor_gemm});
    } else {
        if (device.kind == DeviceKind::cuda && a.element_bytes == sizeof(float))
            candidates.push_back({GemmMethod::tall_scalar, tall_scalar_gemm});
        if (device.max_shared_bytes >= large_scalar_shared_bytes)
            candidates.push_back({GemmMethod::large_scalar, large_scalar_gemm});
        candidates.push_back({GemmMethod::small_scalar, small_scalar_gemm});
    }
    return std::ranges::min(candidates, {},
                            [&](const Candidate& candidate) { return candidate.time(a, c, device.compute_units); });
}

bool is_whole(float value) { return value == std::trunc(value) && std::abs(value) < 0x1p31F; }

}  // namespace

Result<void> check_gemm(const GemmOperand& a, const GemmOperand& b, const GemmOperand& c, const GemmOptions& options) {
    const MatrixShape shapes[] = {MatrixShape(a.layout), MatrixShape(b.layout), MatrixShape(c.layout)};
    const NamedShape a_shape = shapes[0].named("a");
    const NamedShape b_shape = shapes[1].named("b");
    const NamedShape c_shape = shapes[2].named("c");
    if (a.layout.columns != b.layout.rows) {
        return shape_mismatch("gemm", a_shape, b_shape, "a's columns must be as many as b's rows");
    }
    if (a.layout.rows != c.layout.rows) return shape_mismatch("gemm", a_shape, c_shape, "their rows must be as many");
    if (b.layout.columns != c.layout.columns) {
        return shape_mismatch("gemm", b_shape, c_shape, "their columns must be as many");
    }
    for (const auto& [factor, shape] : {std::pair(&a, a_shape), std::pair(&b, b_shape)}) {
        if (factor->layout.batches == 1 || factor->layout.batches == c.layout.batches) continue;
        return shape_mismatch("gemm", shape, c_shape, "a factor must be one matrix, or a batch as large as c's");
    }
    if (const std::uint32_t side = std::max({a.layout.rows, a.layout.columns, b.layout.columns}); side > longest_side) {
        return bad_argument("gemm", text("a side is {}, and the limit is {}", side, longest_side));
    }
    if (a.is_integral && !(is_whole(options.alpha) && is_whole(options.beta))) {
        return bad_argument("gemm",
                            text("alpha is {} and beta is {}, but for integers both must be whole and fit in 32 bits",
                                 options.alpha, options.beta));
    }
    LW_TRY(check_distinct("gemm", "c", c.layout));
    return check_apart("gemm", {"c", c.region}, {{"a", a.region}, {"b", b.region}});
}

Result<GemmPlan> plan_gemm(const Stream& stream, const GemmOperand& a, const MatrixLayout& c,
                           const GemmOptions& options) {
    const DeviceInfo& device = *LW_TRY(device_of(stream));
    const Candidate chosen = choose(device, a, c, options);
    const GemmTuning& tuning = chosen.tuning;
    const std::uint64_t blocks = chosen.blocks(c);
    if (constexpr std::uint64_t most = UINT32_MAX / gemm_threads; blocks > most) {
        return bad_argument("gemm", text("c is {} blocks of {}x{}, and the limit is {}; split the batch", blocks,
                                         tuning.rows, tuning.columns, most));
    }

    GemmPlan plan{chosen.method,
                  {c.batches, 0, 0, divide_up(c.rows, tuning.rows), divide_up(c.columns, tuning.columns)}};
    const std::uint32_t steps = chosen.steps(a);
    if (steps == 0) return plan;
    const std::uint32_t places = device.compute_units * tuning.resident;
    plan.work.steps = divide_up(steps, chosen.parts(a, c, device.compute_units));
    plan.work.parts = divide_up(steps, plan.work.steps);
    plan.groups = plan.uses_tensor_cores() ? std::min(plan.work.blocks(), places) : plan.work.blocks();
    return plan;
}

template <class T>
Result<Matrix<T>> aligned_factor(const Stream& stream, const Matrix<T>& factor, bool may_run_down) {
    constexpr std::uint32_t chunk = chunk_bytes / sizeof(T);
    MatrixLayout layout = factor.layout();
    if (layout.batch_stride == 0) layout.batches = 1;
    const bool runs_down = may_run_down && layout.rows > 1 && layout.row_stride < layout.column_stride;
    if (runs_down) layout = layout.transposed();
    // A stride that is never taken may be any.
    if (layout.rows == 1) layout.row_stride = layout.columns;
    if (layout.batches == 1) layout.batch_stride = 0;

    Matrix<T> aligned = LW_TRY(matrix(factor.elements(), layout));
    if (layout.column_stride != 1 || layout.row_stride < layout.columns ||
        !factor.elements().is_aligned_to(chunk_bytes) ||
        (layout.columns | layout.row_stride | layout.batch_stride) % chunk != 0) {
        const std::uint32_t columns = round_up(layout.columns, chunk);
        const MatrixLayout padded{layout.rows, columns,        columns,
                                  1,           layout.batches, std::uint64_t{layout.rows} * columns};
        const Buffer<T> copy = LW_TRY(stream.alloc_for_overwrite<T>(padded.batches * padded.batch_stride));
        const Matrix<T> packed = LW_TRY(matrix(copy, padded));
        LW_TRY(copy_padded(stream, aligned, packed));
        aligned = packed;
    }
    return runs_down ? aligned.transposed() : aligned;
}

template Result<Matrix<float>> aligned_factor(const Stream&, const Matrix<float>&, bool);
template Result<Matrix<half>> aligned_factor(const Stream&, const Matrix<half>&, bool);
template Result<Matrix<bfloat16>> aligned_factor(const Stream&, const Matrix<bfloat16>&, bool);
template Result<Matrix<std::int8_t>> aligned_factor(const Stream&, const Matrix<std::int8_t>&, bool);
template Result<Matrix<std::int32_t>> aligned_factor(const Stream&, const Matrix<std::int32_t>&, bool);

}  // namespace lanewise::algo::detail
