#pragma once

#include "algo/attention/heads.hpp"

#include <lanewise/tile/source.hpp>

namespace lanewise::algo::detail {

/// Needs: `has_aligned_rows`.
template <class T>
Result<tile::SourceBuffer<T>> source_of(const HeadBuffer<T>& array) {
    const HeadLayout& layout = layout_of(array);
    return tile::detail::source_over(array.elements(), {{layout.batches, layout.heads, layout.rows, layout.size},
                                                        {layout.batch_stride, layout.head_stride, layout.row_stride}});
}

/// As `Heads[head]`, where a batch has `heads`.
template <class T>
tile::Source<T> head_of(const tile::Source<T>& source, std::uint32_t heads, std::uint32_t head) {
    return source.matrix(head / heads, head % heads);
}

}  // namespace lanewise::algo::detail
