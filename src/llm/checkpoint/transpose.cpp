#include "llm/checkpoint/transpose.hpp"

#include <algorithm>
#include <cstring>
#include <new>

namespace lanewise::llm {
namespace {

/// Works on a band of rows at a time, so that each cache line is used whole on both sides.
template <std::size_t ValueBytes>
void transpose(const Tensor& matrix, std::byte* target) {
    constexpr std::size_t band = 64 / ValueBytes;
    const std::size_t rows = matrix.rows;
    const std::size_t columns = matrix.columns;
    const std::byte* source = matrix.bytes.data();
    for (std::size_t first = 0; first < rows; first += band) {
        const std::size_t end = std::min(first + band, rows);
        for (std::size_t column = 0; column < columns; ++column) {
            for (std::size_t row = first; row < end; ++row) {
                std::memcpy(target + (column * rows + row) * ValueBytes, source + (row * columns + column) * ValueBytes,
                            ValueBytes);
            }
        }
    }
}

}  // namespace

std::shared_ptr<const std::byte[]> transposed_copy(const Tensor& matrix) {
    std::shared_ptr<std::byte[]> copy(new (std::nothrow) std::byte[matrix.bytes.size()]);
    if (!copy) return nullptr;
    if (formats::layout_of(matrix.type).block_bytes == 4) {
        transpose<4>(matrix, copy.get());
    } else {
        transpose<2>(matrix, copy.get());
    }
    return copy;
}

}  // namespace lanewise::llm
