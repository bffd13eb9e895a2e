#pragma once
// Stable radix sorts, of up to 2^32 - 2^16 elements. Each output may be its own input, and is else apart from it.
// Floats are ordered as by `<`, so -0 and 0 are equal; all NaNs are equal too, and greater than every number.

#include <lanewise/algo/transform.hpp>
#include <lanewise/buffer.hpp>
#include <lanewise/detail/algo/parallel/operands.hpp>
#include <lanewise/detail/algo/parallel/sort.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace lanewise::algo {

/// An integer or an enum of up to 64 bits, `float`, `double`, `half` or `bfloat16`.
template <class Key>
concept SortKey =
    sizeof(Key) <= 8 && (std::integral<Key> || std::is_enum_v<Key> || detail::parallel::is_float_key<Key>);

struct SortOptions {
    bool descending = false;  ///< Equal keys still keep their order.
};

namespace detail::parallel {

template <class Key, class Value>
Result<void> sort_keys_and_values(const Stream& stream, const BufferSlice<Key>& keys, const BufferSlice<Value>& values,
                                  const BufferSlice<Key>& keys_out, const BufferSlice<Value>& values_out,
                                  bool descending) {
    using Word = std::uint32_t;
    if constexpr (sizeof(Value) == sizeof(Word) && alignof(Value) == alignof(Word)) {
        const Cargo cargo{Carried::words, LW_TRY(values.template as<Word>()), LW_TRY(values_out.template as<Word>())};
        return sort_keys(stream, keys, keys_out, descending, cargo);
    } else {
        const auto indices = LW_TRY(stream.alloc_for_overwrite<Word>(keys.size()));
        BufferSlice<Value> source = values;
        if (share_bytes(region_of(values), region_of(values_out))) {
            source = LW_TRY(stream.alloc_for_overwrite<Value>(values.size()));
            LW_TRY(stream.copy(source, values));
        }
        LW_TRY(sort_keys(stream, keys, keys_out, descending, {.kind = Carried::indices, .out = indices}));
        return gather(stream, source, indices, values_out);
    }
}

}  // namespace detail::parallel

template <SortKey Key>
[[nodiscard]] Result<void> sort(const Stream& stream, const BufferSlice<Key>& in, const BufferSlice<Key>& out,
                                SortOptions options = {}) {
    using namespace detail::parallel;
    LW_TRY(check_matching("sort", {"out", out}, {{"in", in}}, detail::InPlace::allowed));
    LW_TRY(check_limit("sort", {"in", in}, most_sorted));
    return sort_keys(stream, in, out, options.descending);
}

/// Each value, of any plain type, goes where its key does.
template <SortKey Key, class Value>
[[nodiscard]] Result<void> sort_pairs(const Stream& stream, const BufferSlice<Key>& keys,
                                      const BufferSlice<Value>& values, const BufferSlice<Key>& keys_out,
                                      const BufferSlice<Value>& values_out, SortOptions options = {}) {
    using namespace detail::parallel;
    LW_TRY(check_same_size("sort_pairs", {"keys", keys}, {"values", values}));
    LW_TRY(check_matching("sort_pairs", {"keys_out", keys_out}, {{"keys", keys}}, detail::InPlace::allowed));
    LW_TRY(check_matching("sort_pairs", {"values_out", values_out}, {{"values", values}}, detail::InPlace::allowed));
    LW_TRY(check_separate("sort_pairs", {"keys_out", keys_out}, {{"values", values}, {"values_out", values_out}}));
    LW_TRY(check_separate("sort_pairs", {"values_out", values_out}, {{"keys", keys}}));
    LW_TRY(check_limit("sort_pairs", {"keys", keys}, most_sorted));
    return sort_keys_and_values(stream, keys, values, keys_out, values_out, options.descending);
}

/// Sorts elements of any plain type by `key_of(element)`.
template <class T, std::invocable<const T&> KeyOf,
          SortKey Key = std::remove_cvref_t<std::invoke_result_t<KeyOf, const T&>>>
[[nodiscard]] Result<void> sort_by(const Stream& stream, const BufferSlice<T>& in, const BufferSlice<T>& out,
                                   KeyOf key_of, SortOptions options = {}) {
    using namespace detail::parallel;
    LW_TRY(check_matching("sort_by", {"out", out}, {{"in", in}}, detail::InPlace::allowed));
    LW_TRY(check_limit("sort_by", {"in", in}, most_sorted));
    const auto keys = LW_TRY(stream.alloc_for_overwrite<Key>(in.size()));
    LW_TRY(transform(stream, in, keys, key_of));
    return sort_keys_and_values(stream, keys, in, keys, out, options.descending);
}

/// `indices[i]` is the place in `keys` of the key that a sort would put at `i`.
template <SortKey Key>
[[nodiscard]] Result<void> argsort(const Stream& stream, const BufferSlice<Key>& keys,
                                   const BufferSlice<std::uint32_t>& indices, SortOptions options = {}) {
    using namespace detail::parallel;
    LW_TRY(check_matching("argsort", {"indices", indices}, {{"keys", keys}}, detail::InPlace::refused));
    LW_TRY(check_limit("argsort", {"keys", keys}, most_sorted));
    const auto sorted = LW_TRY(stream.alloc_for_overwrite<Key>(keys.size()));
    return sort_keys(stream, keys, sorted, options.descending, {.kind = Carried::indices, .out = indices});
}

}  // namespace lanewise::algo
