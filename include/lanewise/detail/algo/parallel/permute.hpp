#pragma once
// The kernels that move elements by a list of indices. `listed` has an element for each index, and `indexed` is the
// buffer that they lead into.

#include <lanewise/buffer.hpp>
#include <lanewise/kernel.hpp>
#include <lanewise/stream.hpp>
#include <lanewise/view.hpp>

#include <algorithm>
#include <cstddef>

namespace lanewise::algo::detail::parallel {

template <class T, class I>
void gather_one(Index i, Slice<const I> indices, Disjoint<T> listed, Slice<const T> indexed) {
    listed[i] = indexed[indices.unchecked()[i]];
}

template <class T, class I>
void scatter_one(Index i, Slice<const I> indices, Slice<const T> listed, Slice<T> indexed) {
    indexed[indices.unchecked()[i]] = listed.unchecked()[i];
}

template <class Kernel, class I, class T>
Result<void> launch_permutation(const Stream& stream, Kernel move, const BufferSlice<I>& indices,
                                const BufferSlice<T>& listed, const BufferSlice<T>& indexed) {
    constexpr std::size_t most_in_a_launch = std::size_t{1} << 31;
    for (std::size_t first = 0; first < indices.size(); first += most_in_a_launch) {
        const std::size_t count = std::min(indices.size() - first, most_in_a_launch);
        LW_TRY(stream.launch(count, move, LW_TRY(indices.slice(first, count)), LW_TRY(listed.slice(first, count)),
                             indexed));
    }
    return {};
}

}  // namespace lanewise::algo::detail::parallel
