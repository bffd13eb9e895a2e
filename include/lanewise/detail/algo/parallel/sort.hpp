#pragma once
// The radix sort is compiled once for each width of key. It carries one word with each key; other values are gathered
// afterwards, by the indices that it carried.

#include <lanewise/buffer.hpp>
#include <lanewise/detail/algo/parallel/operands.hpp>
#include <lanewise/numeric.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <tuple>
#include <type_traits>

namespace lanewise::algo::detail::parallel {

/// Places are 32 bits, and the look-back keeps some values for itself.
inline constexpr std::uint64_t most_sorted = (std::uint64_t{1} << 32) - (1U << 16);

template <class Key>
using BitsOf = std::tuple_element_t<std::countr_zero(sizeof(Key)),
                                    std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>>;

template <class Key>
inline constexpr bool is_float_key =
    std::same_as<Key, float> || std::same_as<Key, double> || std::same_as<Key, half> || std::same_as<Key, bfloat16>;

/// How a key's bits become an unsigned number that ascends as the keys should.
template <class Bits>
struct KeyOrder {
    Bits flip;      ///< Those to invert, last of all.
    Bits infinity;  ///< Of a float; 0 for an integer.
};

template <class Key>
constexpr KeyOrder<BitsOf<Key>> order_of(bool descending) {
    using Bits = BitsOf<Key>;
    const Bits reverse = descending ? std::numeric_limits<Bits>::max() : 0;
    if constexpr (std::is_enum_v<Key>) {
        return order_of<std::underlying_type_t<Key>>(descending);
    } else if constexpr (is_float_key<Key>) {
        return {reverse, std::bit_cast<Bits>(static_cast<Key>(std::numeric_limits<float>::infinity()))};
    } else {
        return {static_cast<Bits>(reverse ^ static_cast<Bits>(std::numeric_limits<Key>::min())), 0};
    }
}

enum class Carried : std::uint32_t { nothing, words, indices };

/// What goes with each key.
struct Cargo {
    Carried kind = Carried::nothing;
    BufferSlice<std::uint32_t> in;  ///< Only for `words`.
    BufferSlice<std::uint32_t> out;
};

/// Needs: equal sizes of at most `most_sorted`, and each output apart from all but its own input, which it may be.
template <class Bits>
Result<void> radix_sort(const Stream& stream, KeyOrder<Bits> order, const BufferSlice<Bits>& in,
                        const BufferSlice<Bits>& out, const Cargo& cargo);

template <class Key>
Result<void> sort_keys(const Stream& stream, const BufferSlice<Key>& in, const BufferSlice<Key>& out, bool descending,
                       const Cargo& cargo = {}) {
    using Bits = BitsOf<Key>;
    return radix_sort(stream, order_of<Key>(descending), LW_TRY(in.template as<Bits>()),
                      LW_TRY(out.template as<Bits>()), cargo);
}

}  // namespace lanewise::algo::detail::parallel
