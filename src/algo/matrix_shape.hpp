#pragma once

#include <lanewise/algo/matrix.hpp>
#include <lanewise/detail/algo/arguments.hpp>

#include <cstdint>
#include <span>
#include <string_view>

namespace lanewise::algo::detail {

/// A layout's sizes for an error, without the batch where that is 1.
class MatrixShape {
public:
    explicit MatrixShape(const MatrixLayout& layout) : sizes_{layout.batches, layout.rows, layout.columns} {}

    [[nodiscard]] NamedShape named(std::string_view name) const {
        return {name, std::span(sizes_).subspan(sizes_[0] == 1 ? 1 : 0)};
    }

private:
    std::uint64_t sizes_[3];
};

}  // namespace lanewise::algo::detail
