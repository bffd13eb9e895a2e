#include <lanewise/algo/transpose.hpp>

#include "algo/matrix_shape.hpp"

#include <lanewise/kernel.hpp>
#include <lanewise/numeric.hpp>

#include <algorithm>
#include <array>
#include <string>

namespace lanewise::algo::detail {
namespace {

constexpr std::uint32_t threads = 256;

/// A square passes through 16 KiB of shared memory, where an element takes a word at least.
template <class T>
constexpr std::uint32_t side = sizeof(T) <= 4 ? 64 : 32;

struct Squares {
    MatrixLayout from;
    MatrixLayout to;  ///< Its columns are its shorter stride.
    std::uint32_t down;
    std::uint32_t across;
};

/// Neighbouring threads read along the shorter stride of `from`, and write along that of `to`.
template <class From, class To>
void copy_square(Group<threads> group, Slice<const From> from, Slice<To> to, Squares squares) {
    using Held = std::conditional_t<(sizeof(To) < 4), std::uint32_t, To>;
    constexpr std::uint32_t size = side<To>;
    constexpr std::uint32_t passes = size * size / threads;
    const auto square = group.shared<Held, size * size>().unchecked();
    const std::uint32_t left = group.id() % squares.across * size;
    const std::uint32_t top = group.id() / squares.across % squares.down * size;
    const std::uint32_t batch = group.id() / squares.across / squares.down;
    const std::uint32_t fast = group.local_id() % size;
    const std::uint32_t slow = group.local_id() / size;
    const bool reads_down = squares.from.row_stride < squares.from.column_stride;

    const From* const source = from.unchecked().data() + squares.from.offset(batch, top, left);
    const MatrixLayout read = reads_down ? squares.from.transposed() : squares.from;
    const std::uint32_t first_line = reads_down ? left : top;
    const bool is_in_line = (reads_down ? top : left) + fast < read.columns;
    Held values[passes];
    LW_UNROLL
    for (std::uint32_t pass = 0; pass < passes; ++pass) {
        const std::uint32_t line = pass * (size / passes) + slow;
        values[pass] = {};
        if (!is_in_line || first_line + line >= read.rows) continue;
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): these are numbers.
        values[pass] = static_cast<Held>(source[read.offset(0, line, fast)]);
    }
    LW_UNROLL
    for (std::uint32_t pass = 0; pass < passes; ++pass) {
        const std::uint32_t line = pass * (size / passes) + slow;
        square[(reads_down ? fast : line) * size + (fast ^ line)] = values[pass];
    }
    group.barrier();
    To* const target = to.unchecked().data() + squares.to.offset(batch, top, left);
    LW_UNROLL
    for (std::uint32_t pass = 0; pass < passes; ++pass) {
        const std::uint32_t row = pass * (size / passes) + slow;
        if (top + row < squares.to.rows && left + fast < squares.to.columns) {
            target[squares.to.offset(0, row, fast)] = static_cast<To>(square[row * size + (fast ^ row)]);
        }
    }
}

}  // namespace

template <class From, class To>
Result<void> copy_padded(const Stream& stream, const BufferSlice<From>& from, MatrixLayout from_layout,
                         const BufferSlice<To>& to, MatrixLayout to_layout) {
    if (to_layout.empty()) return {};
    if (to_layout.row_stride < to_layout.column_stride) {
        from_layout = from_layout.transposed();
        to_layout = to_layout.transposed();
    }
    const std::uint32_t down = divide_up(to_layout.rows, side<To>);
    const std::uint32_t across = divide_up(to_layout.columns, side<To>);
    return stream.launch(Groups<threads>{std::uint64_t{down} * across * to_layout.batches},
                         kernel<copy_square<From, To>>, from, to, Squares{from_layout, to_layout, down, across});
}

#define LW_COPY_PADDED(From, To)                                                                                     \
    template Result<void> copy_padded(const Stream&, const BufferSlice<From>&, MatrixLayout, const BufferSlice<To>&, \
                                      MatrixLayout)
LW_COPY_PADDED(WordOf<1>, WordOf<1>);
LW_COPY_PADDED(WordOf<2>, WordOf<2>);
LW_COPY_PADDED(WordOf<4>, WordOf<4>);
LW_COPY_PADDED(WordOf<8>, WordOf<8>);
LW_COPY_PADDED(WordOf<16>, WordOf<16>);
LW_COPY_PADDED(half, float);
LW_COPY_PADDED(bfloat16, float);
LW_COPY_PADDED(std::int8_t, std::int32_t);
#undef LW_COPY_PADDED

Result<void> check_distinct(std::string_view operation, std::string_view name, const MatrixLayout& layout) {
    if (layout.empty()) return {};
    std::array<std::pair<std::uint64_t, std::uint64_t>, 3> dimensions{{{layout.batch_stride, layout.batches},
                                                                       {layout.row_stride, layout.rows},
                                                                       {layout.column_stride, layout.columns}}};
    std::ranges::sort(dimensions);
    std::uint64_t span = 1;
    for (const auto& [stride, count] : dimensions) {
        if (count > 1 && stride < span) {
            return bad_argument(operation, std::string(name) +
                                               "'s strides may make two of its elements one; each "
                                               "must pass all that the shorter ones reach");
        }
        span += (count - 1) * stride;
    }
    return {};
}

Result<void> check_transpose(const MatrixLayout& in, Region in_region, const MatrixLayout& out, Region out_region) {
    if (in.rows != out.columns || in.columns != out.rows || in.batches != out.batches) {
        return shape_mismatch("transpose", MatrixShape(in).named("in"), MatrixShape(out).named("out"),
                              "out must be in with its rows and columns swapped");
    }
    LW_TRY(check_distinct("transpose", "out", out));
    return check_apart("transpose", {"out", out_region}, {{"in", in_region}});
}

}  // namespace lanewise::algo::detail
