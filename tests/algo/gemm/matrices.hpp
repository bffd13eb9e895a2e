#pragma once
// Matrices of any layout on a device, with their values on the host.

#include <lanewise/algo/matrix.hpp>

#include "algo/arrays.hpp"

namespace lanewise::test {

/// How a matrix lies in its buffer.
struct Storage {
    bool by_columns = false;
    std::uint32_t gap = 0;  ///< After each row, or column.
    std::uint32_t offset = 0;
    std::uint32_t step = 1;  ///< Between neighbours.
};

template <class T>
struct Mirrored {
    Mirrored(const Device& device, Extent<3> extent, Storage storage, std::uint64_t seed) {
        const auto lines = static_cast<std::uint32_t>(extent[storage.by_columns ? 2 : 1]);
        const auto length = static_cast<std::uint32_t>(extent[storage.by_columns ? 1 : 2]);
        const std::uint64_t stride = length * storage.step + storage.gap;
        algo::MatrixLayout layout{lines,         length, stride, storage.step, static_cast<std::uint32_t>(extent[0]),
                                  lines * stride};
        const std::vector<T> all = random_values<T>(storage.offset + layout.batches * layout.batch_stride, seed);
        values.assign(all.begin() + storage.offset, all.end());
        buffer = must(must(device.upload(all)).slice(storage.offset, values.size()));
        matrix = must(algo::matrix(buffer, storage.by_columns ? layout.transposed() : layout));
    }

    double& operator[](std::uint32_t batch, std::uint32_t row, std::uint32_t column) {
        return values[matrix.layout().offset(matrix.layout().batches > 1 ? batch : 0, row, column)];
    }

    /// Calls `visit(element, batch, row, column)`.
    void for_each(auto visit) {
        const algo::MatrixLayout& layout = matrix.layout();
        for (std::uint32_t line = 0; line < layout.batches * layout.rows; ++line) {
            for (std::uint32_t column = 0; column < layout.columns; ++column) {
                visit((*this)[line / layout.rows, line % layout.rows, column], line / layout.rows, line % layout.rows,
                      column);
            }
        }
    }

    Values values;  ///< Of the whole buffer, gaps and all.
    BufferSlice<T> buffer;
    algo::Matrix<T> matrix;
};

template <class T>
double product_at(Mirrored<T>& a, Mirrored<T>& b, std::uint32_t batch, std::uint32_t row, std::uint32_t column) {
    double sum = 0;
    for (std::uint32_t k = 0; k < a.matrix.layout().columns; ++k) sum += a[batch, row, k] * b[batch, k, column];
    return sum;
}

}  // namespace lanewise::test
