#pragma once
// The sparse products, as jobs that sum over the rows: see <lanewise/detail/algo/segments/stages.hpp>.

#include "algo/streaming.hpp"

#include <lanewise/algo/matrix.hpp>
#include <lanewise/algo/scaling.hpp>
#include <lanewise/detail/placeholders.hpp>
#include <lanewise/target.hpp>
#include <lanewise/vec.hpp>
#include <lanewise/view.hpp>

#include <algorithm>
#include <cstdint>

namespace lanewise::algo::detail {

/// `column` if it is in range; else a fault, and one that is. There is at least one column.
inline std::uint32_t checked_column(std::uint32_t column, std::uint32_t columns) {
    lanewise::detail::lanewise_require(column < columns, "a column index of the sparse matrix is out of range");
    return std::min(column, columns - 1);
}

struct SparseEntry {
    std::uint32_t column;
    float value;
};

inline SparseEntry load_entry(std::uint64_t entry, Slice<const std::uint32_t> column_indices,
                              Slice<const float> values) {
    return {load_streaming(column_indices.unchecked()[entry]), load_streaming(values.unchecked()[entry])};
}

struct VectorProduct {
    using Value = float;
    using Fetched = SparseEntry;
    std::uint32_t columns;
    Scaling scaling;

    [[nodiscard]] static SparseEntry fetch(std::uint64_t entry, Slice<const std::uint32_t> column_indices,
                                           Slice<const float> values, Slice<const float> /*x*/) {
        return load_entry(entry, column_indices, values);
    }
    [[nodiscard]] static SparseEntry padding() { return {}; }
    [[nodiscard]] float evaluate(SparseEntry entry, std::uint32_t /*strip*/,
                                 Slice<const std::uint32_t> /*column_indices*/, Slice<const float> /*values*/,
                                 Slice<const float> x) const {
        return entry.value * x.unchecked()[checked_column(entry.column, columns)];
    }
    [[nodiscard]] static float combine(float earlier, float later) { return earlier + later; }
    void store(Slice<float> y, std::uint32_t row, std::uint32_t /*strip*/, float sum) const {
        float& out = y.unchecked()[row];
        out = scaling.beta == 0 ? scaling.alpha * sum : scaling.alpha * sum + scaling.beta * out;
    }
    void store_empty(Slice<float> y, std::uint32_t row, std::uint32_t strip) const { store(y, row, strip, 0); }
};

/// A strip is `Width` neighbouring columns of `b` and `c`. With `IsPacked`, each is a whole, aligned vector.
template <std::uint32_t Width, bool IsPacked>
struct MatrixProduct {
    using Value = Vec<float, Width>;
    MatrixLayout b;
    MatrixLayout c;
    Scaling scaling;
    std::uint32_t first_strip = 0;  ///< The one that this job calls 0.

    [[nodiscard]] static SparseEntry fetch(std::uint64_t entry, Slice<const std::uint32_t> column_indices,
                                           Slice<const float> values, Slice<const float> /*b_elements*/) {
        return load_entry(entry, column_indices, values);
    }
    [[nodiscard]] Value evaluate(SparseEntry entry, std::uint32_t strip, Slice<const std::uint32_t> /*column_indices*/,
                                 Slice<const float> /*values*/, Slice<const float> b_elements) const {
        Value products = read(b_elements, b, checked_column(entry.column, b.rows), strip);
        LW_UNROLL
        for (float& product : products) product *= entry.value;
        return products;
    }

    [[nodiscard]] static Value combine(Value earlier, const Value& later) {
        LW_UNROLL
        for (std::uint32_t i = 0; i < Width; ++i) earlier[i] += later[i];
        return earlier;
    }

    void store(Slice<float> c_elements, std::uint32_t row, std::uint32_t strip, Value sums) const {
        LW_UNROLL
        for (float& sum : sums) sum *= scaling.alpha;
        if (scaling.beta != 0) {
            const Value old = read(c_elements, c, row, strip);
            LW_UNROLL
            for (std::uint32_t i = 0; i < Width; ++i) sums[i] += scaling.beta * old[i];
        }
        float* start = c_elements.unchecked().data() + row * c.row_stride;
        const std::uint32_t first = (first_strip + strip) * Width;
        if constexpr (IsPacked) {
            reinterpret_cast<Value*>(start)[first_strip + strip] = sums;
        } else if (moves_whole(c, first)) {
            __builtin_memcpy(start + first, &sums, sizeof sums);
        } else {
            LW_UNROLL
            for (std::uint32_t i = 0; i < Width; ++i) {
                if (i < c.columns - first) start[(first + i) * c.column_stride] = sums[i];
            }
        }
    }
    void store_empty(Slice<float> c_elements, std::uint32_t row, std::uint32_t strip) const {
        store(c_elements, row, strip, {});
    }

    /// Places past the last column repeat it.
    [[nodiscard]] Value read(Slice<const float> elements, const MatrixLayout& layout, std::uint32_t row,
                             std::uint32_t strip) const {
        const float* start = elements.unchecked().data() + row * layout.row_stride;
        if constexpr (IsPacked) return reinterpret_cast<const Value*>(start)[first_strip + strip];
        const std::uint32_t first = (first_strip + strip) * Width;
        Value values;
        if (moves_whole(layout, first)) {
            __builtin_memcpy(&values, start + first, sizeof values);
            return values;
        }
        LW_UNROLL
        for (std::uint32_t i = 0; i < Width; ++i) {
            values[i] = start[(first + std::min(i, layout.columns - 1 - first)) * layout.column_stride];
        }
        return values;
    }

private:
    /// A processor's vectors need no alignment.
    static bool moves_whole(const MatrixLayout& layout, std::uint32_t first_column) {
        return target::has(target::Feature::cpu) && layout.column_stride == 1 && layout.columns - first_column >= Width;
    }
};

}  // namespace lanewise::algo::detail
