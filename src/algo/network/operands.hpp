#pragma once
// What the network blocks check of their operands, whatever the elements' type.

#include <lanewise/detail/algo/arguments.hpp>
#include <lanewise/extent.hpp>
#include <lanewise/shaped_buffer.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

/// Calls `INSTANTIATE(T)` for each NetworkFloat.
#define LW_FOR_NETWORK_FLOATS(INSTANTIATE) INSTANTIATE(float) INSTANTIATE(half) INSTANTIATE(bfloat16)

namespace lanewise::algo::detail {

struct Operand {
    template <class T, std::size_t Rank>
    Operand(std::string_view called, const ShapedBuffer<T, Rank>& array)
        : name(called),
          region(region_of(array)),
          rank(Rank),
          has_gaps(array.elements().size() != array.extent().count()) {
        for (std::size_t dimension = 0; dimension < Rank; ++dimension)
            sizes.values[dimension] = array.extent()[dimension];
    }
    template <class T>
    Operand(std::string_view called, const BufferSlice<T>& vector)
        : name(called), region(region_of(vector)), sizes{vector.size(), 0, 0, 0} {}

    [[nodiscard]] NamedShape shape() const { return {name, std::span(sizes.values, rank)}; }
    [[nodiscard]] NamedRegion range() const { return {name, region}; }

    std::string_view name;
    Region region;
    Extent<4> sizes;
    std::size_t rank = 1;
    bool has_gaps = false;
};

using Operands = std::initializer_list<Operand>;

/// `output` has the shape of each input, and is apart from it or the very same range.
Result<void> check_like(std::string_view operation, const Operand& output, Operands inputs);

/// Each output is apart from the other outputs, and from every input.
Result<void> check_outputs(std::string_view operation, Operands outputs, Operands inputs);

/// Each of `vectors` is empty, or as long as the last dimension of `array`.
Result<void> check_per_column(std::string_view operation, const Operand& array, Operands vectors);

Result<void> check_no_gaps(std::string_view operation, Operands arrays);

/// `output` has the extent that `input` leads to.
Result<void> check_result_extent(std::string_view operation, const Operand& input, const Operand& output,
                                 Extent<4> expected);

/// `optional`, or in place of an empty handle, which no launch takes, none of `other`'s elements.
template <class T>
Result<BufferSlice<T>> or_none(const BufferSlice<T>& optional, const BufferSlice<T>& other) {
    if (optional.size() != 0) return optional;
    return other.slice(0, 0);
}

}  // namespace lanewise::algo::detail
