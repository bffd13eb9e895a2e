#pragma once
// The benchmark's two sparse matrices. bench/algo_peers.py makes the same ones.

#include "cli/bench/algo/inputs.hpp"
#include "cli/bench/algo/near_sum.hpp"

#include <lanewise/algo/sparse.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace lanewise::cli::algo_bench {

inline constexpr std::uint32_t sparse_value_seed = 1;
inline constexpr std::uint32_t sparse_column_seed = 2;

/// Each cell of a square grid, with its four neighbours.
struct GridPattern {
    std::uint32_t side;

    [[nodiscard]] std::uint32_t rows() const { return side * side; }
    [[nodiscard]] std::uint32_t length(std::uint32_t row) const {
        const std::uint32_t y = row / side;
        const std::uint32_t x = row % side;
        return 5 - (y == 0) - (x == 0) - (x == side - 1) - (y == side - 1);
    }
    [[nodiscard]] std::uint32_t column(std::uint32_t row, std::uint32_t place, std::uint32_t /*entry*/) const {
        const std::uint32_t x = row % side;
        if (row < side) ++place;
        if (place >= 1 && x == 0) ++place;
        if (place >= 3 && x == side - 1) ++place;
        return place == 0 ? row - side : place == 4 ? row + side : row + place - 2;
    }
};

/// Zipf's law: of n rows in a shuffled order, the r-th has n / (r + 16) entries, in random rising columns.
struct PowerLawPattern {
    std::uint32_t bits;

    [[nodiscard]] std::uint32_t rows() const { return 1U << bits; }
    [[nodiscard]] std::uint32_t length(std::uint32_t row) const {
        const std::uint32_t stirred = row * 0x9E37'79B1U % rows();
        const std::uint32_t rank = (stirred ^ stirred >> bits / 2) * 0x85EB'CA77U % rows();
        return rows() / (rank + 16);
    }
    [[nodiscard]] std::uint32_t column(std::uint32_t row, std::uint32_t place, std::uint32_t entry) const {
        const std::uint32_t spacing = rows() / length(row);
        return place * spacing + random_bits(entry, sparse_column_seed) % spacing;
    }
};

template <class Pattern>
Result<algo::CsrMatrix<>> square_matrix(const Stream& stream, Pattern pattern) {
    std::vector<std::uint32_t> offsets(pattern.rows() + 1);
    for (std::uint32_t row = 0; row < pattern.rows(); ++row) offsets[row + 1] = offsets[row] + pattern.length(row);
    algo::CsrMatrix<> a{pattern.rows(), pattern.rows(), LW_TRY(stream.upload(offsets)),
                        LW_TRY(stream.alloc_for_overwrite<std::uint32_t>(offsets.back())),
                        LW_TRY(random_buffer<float>(stream, offsets.back(), sparse_value_seed))};
    const auto find_column = [pattern](Index entry, Slice<const std::uint32_t> starts,
                                       Disjoint<std::uint32_t> columns) {
        const auto next = std::upper_bound(starts.begin(), starts.end(), std::uint32_t{entry});
        const auto row = static_cast<std::uint32_t>(next - starts.begin() - 1);
        columns[entry] = pattern.column(row, entry - starts[row], entry);
    };
    LW_TRY(stream.launch(offsets.back(), find_column, a.row_offsets, a.column_indices));
    return a;
}

/// Whether `product` is that of `a` and a `random_buffer` of `width` columns, on a sample of its rows.
template <class Pattern>
Result<bool> is_sparse_product(Pattern pattern, const algo::CsrMatrix<>& a, const BufferSlice<float>& product,
                               std::uint32_t width, std::uint32_t seed) {
    for (const std::uint32_t row : sample_indices(a.rows)) {
        const std::uint32_t first = LW_TRY(read_element(a.row_offsets, row));
        const std::uint32_t lane = row % width;
        double sum = 0;
        for (std::uint32_t place = 0; place < pattern.length(row); ++place) {
            sum += double{random_value<float>(first + place, sparse_value_seed)} *
                   random_value<float>(pattern.column(row, place, first + place) * width + lane, seed);
        }
        if (!is_near_sum(LW_TRY(read_element(product, std::size_t{row} * width + lane)), sum, pattern.length(row)))
            return false;
    }
    return true;
}

}  // namespace lanewise::cli::algo_bench
