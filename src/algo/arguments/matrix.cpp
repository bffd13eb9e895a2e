#include <lanewise/algo/matrix.hpp>

#include "message/message.hpp"

namespace lanewise::algo::detail {

Result<std::uint64_t> span_of(const MatrixLayout& layout, std::uint64_t available) {
    if (layout.empty()) return 0;
    std::uint64_t span = 1;
    bool overflows = false;
    const auto add = [&](std::uint64_t count, std::uint64_t stride) {
        std::uint64_t last = 0;
        overflows |= __builtin_mul_overflow(count - 1, stride, &last) || __builtin_add_overflow(span, last, &span);
    };
    add(layout.batches, layout.batch_stride);
    add(layout.rows, layout.row_stride);
    add(layout.columns, layout.column_stride);
    if (!overflows && span <= available) return span;
    return failure(ErrorKind::invalid_argument,
                   "matrix: {}x{}x{} elements with strides {}, {} and {} do not fit in a buffer of {}", layout.batches,
                   layout.rows, layout.columns, layout.batch_stride, layout.row_stride, layout.column_stride,
                   available);
}

}  // namespace lanewise::algo::detail
