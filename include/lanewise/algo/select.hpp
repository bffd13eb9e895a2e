#pragma once
// Algorithms that move some elements to the front of `out`, in their order, and give how many in the one element of
// `count`. `out` is apart from `in`, and at least as long; the rest of it is left as it was.

#include <lanewise/buffer.hpp>
#include <lanewise/detail/algo/parallel/select.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

#include <concepts>
#include <cstdint>
#include <functional>

namespace lanewise::algo {

/// The elements that satisfy `predicate`.
template <class T, std::predicate<const T&> Predicate>
[[nodiscard]] Result<void> select(const Stream& stream, const BufferSlice<T>& in, const BufferSlice<T>& out,
                                  const BufferSlice<std::uint64_t>& count, Predicate predicate) {
    using namespace detail::parallel;
    return launch_select("select", stream, KeepIf{predicate}, Rejects::dropped, in, in, out, count);
}

/// The elements whose flags are not zero.
template <class T, std::integral Flag>
[[nodiscard]] Result<void> select_flagged(const Stream& stream, const BufferSlice<T>& in,
                                          const BufferSlice<Flag>& flags, const BufferSlice<T>& out,
                                          const BufferSlice<std::uint64_t>& count) {
    using namespace detail::parallel;
    LW_TRY(check_same_size("select_flagged", {"in", in}, {"flags", flags}));
    return launch_select("select_flagged", stream, KeepFlagged{}, Rejects::dropped, in, flags, out, count);
}

/// As select, and then the other elements, also in their order.
template <class T, std::predicate<const T&> Predicate>
[[nodiscard]] Result<void> partition(const Stream& stream, const BufferSlice<T>& in, const BufferSlice<T>& out,
                                     const BufferSlice<std::uint64_t>& count, Predicate predicate) {
    using namespace detail::parallel;
    return launch_select("partition", stream, KeepIf{predicate}, Rejects::after_kept, in, in, out, count);
}

/// The first element, and each `in[i]` for which `equal(in[i - 1], in[i])` is false.
template <class T, std::predicate<const T&, const T&> Equal = std::equal_to<>>
[[nodiscard]] Result<void> unique(const Stream& stream, const BufferSlice<T>& in, const BufferSlice<T>& out,
                                  const BufferSlice<std::uint64_t>& count, Equal equal = {}) {
    using namespace detail::parallel;
    return launch_select("unique", stream, KeepFirstOfRun{equal}, Rejects::dropped, in, in, out, count);
}

}  // namespace lanewise::algo
