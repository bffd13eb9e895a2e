#pragma once
// An array's elements, as the kernels behind Python's operations see them.

#include <lanewise/detail/described_kernel.hpp>
#include <lanewise/lanewise.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace lanewise::python {

using detail::DType;
using Bytes = BufferSlice<std::byte>;
using Sizes = std::vector<std::int64_t>;

inline constexpr std::size_t max_rank = 8;
inline constexpr std::size_t dtype_count = std::tuple_size_v<detail::NumberTypes>;

/// Calls `visit.operator()<T>()` for the type, which is not `other`.
template <std::size_t Index = 0>
decltype(auto) with_dtype(DType type, const auto& visit) {
    if constexpr (Index + 1 < dtype_count) {
        if (std::to_underlying(type) != Index) return with_dtype<Index + 1>(type, visit);
    }
    return visit.template operator()<std::tuple_element_t<Index, detail::NumberTypes>>();
}

inline std::size_t size_of(DType type) {
    return with_dtype(type, []<class T> { return sizeof(T); });
}

struct Layout {
    DType type = DType::float32;
    Sizes shape, strides;  ///< A stride counts elements, and may be 0 or negative.
    std::int64_t offset = 0;

    [[nodiscard]] std::int64_t count() const {
        std::int64_t product = 1;
        for (const std::int64_t size : shape) product *= size;
        return product;
    }
    [[nodiscard]] bool is_contiguous() const {
        std::int64_t step = 1;
        bool holds = true;
        for (std::size_t axis = shape.size(); axis-- > 0; step *= shape[axis])
            holds &= shape[axis] == 1 || strides[axis] == step;
        return holds || step == 0;
    }
    /// The lowest element, and the one after the highest.
    [[nodiscard]] std::pair<std::int64_t, std::int64_t> bounds() const {
        if (count() == 0) return {0, 0};
        std::pair<std::int64_t, std::int64_t> ends{offset, offset + 1};
        for (std::size_t axis = 0; axis < shape.size(); ++axis)
            (strides[axis] < 0 ? ends.first : ends.second) += (shape[axis] - 1) * strides[axis];
        return ends;
    }
};

}  // namespace lanewise::python
