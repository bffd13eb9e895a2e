#pragma once
// Parts a batch of matrices into blocks: some rows, and a part of their terms.

#include <lanewise/algo/scaling.hpp>
#include <lanewise/detail/algo/arguments.hpp>
#include <lanewise/view.hpp>

#include <algorithm>
#include <cstdint>

namespace lanewise::algo::detail {

/// As a MatrixLayout, but a row may be as long as a buffer.
struct Rows {
    std::uint32_t batches = 1;
    std::uint32_t count = 1;
    std::uint64_t terms = 0;
    std::uint64_t batch_stride = 0;
    std::uint64_t row_stride = 0;
    std::uint64_t term_stride = 1;

    [[nodiscard]] std::uint64_t outputs() const { return std::uint64_t{batches} * count; }
    [[nodiscard]] bool is_stored_by_columns() const { return count > 1 && (terms == 1 || row_stride < term_stride); }
};

struct Block {
    std::uint32_t batch;
    std::uint32_t part;
    std::uint32_t first_row;
    std::uint32_t rows;
    std::uint64_t first_term;
    std::uint32_t terms;
};

struct Blocking {
    Rows rows;
    std::uint32_t block_rows;
    std::uint32_t block_terms;
    std::uint32_t row_blocks = divide_up(rows.count, block_rows);
    std::uint32_t parts = static_cast<std::uint32_t>(std::max<std::uint64_t>(divide_up(rows.terms, block_terms), 1));

    [[nodiscard]] std::uint64_t count() const { return std::uint64_t{rows.batches} * parts * row_blocks; }

    /// Blocks that read the same part of the vector are neighbours, so that it stays in the cache.
    Block operator[](std::uint32_t number) const {
        const std::uint32_t first_row = number % row_blocks * block_rows;
        const std::uint32_t part = number / row_blocks % parts;
        const std::uint64_t first_term = std::uint64_t{part} * block_terms;
        return {number / row_blocks / parts,
                part,
                first_row,
                std::min(block_rows, rows.count - first_row),
                first_term,
                static_cast<std::uint32_t>(std::min<std::uint64_t>(block_terms, rows.terms - first_term))};
    }

    template <class T>
    [[nodiscard]] const T* corner(Slice<const T> a, const Block& block) const {
        return a.unchecked().data() + (block.batch * rows.batch_stride + block.first_row * rows.row_stride +
                                       block.first_term * rows.term_stride);
    }
    template <class T>
    [[nodiscard]] const T* factors(Slice<const T> x, const Block& block) const {
        return x.unchecked().data() + (block.batch * rows.terms + block.first_term);
    }
};

template <class Output>
void store_scaled(Output& out, float sum, Scaling scaling) {
    out = scaling.beta == 0 ? scaling.alpha * sum : scaling.alpha * sum + scaling.beta * static_cast<float>(out);
}

/// A row in one part goes to `y`. Else it goes to `partials`, which holds all outputs for each part in turn.
template <class T>
void store_sum(const Blocking& blocking, const Block& block, std::uint32_t row, float sum, Scaling scaling,
               Slice<float> partials, Slice<T> y) {
    const std::uint64_t output = std::uint64_t{block.batch} * blocking.rows.count + block.first_row + row;
    if (partials.empty()) {
        store_scaled(y[output], sum, scaling);
    } else {
        partials[block.part * blocking.rows.outputs() + output] = sum;
    }
}

}  // namespace lanewise::algo::detail
