#pragma once
// What generic code needs in order to handle elements of any plain type: one may have no default constructor, an odd
// size, or an operator that has no identity.

#include <lanewise/target.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>

namespace lanewise::algo::detail {

/// The bytes of a `T`. It is trivially copyable even where `T`, like `std::pair`, is only plain.
template <class T>
struct alignas(T) BytesOf {
    unsigned char bytes[sizeof(T)];
};

/// A `T` whose bytes are zero, to be overwritten. No constructor of its own runs.
template <class T>
T blank() {
    const BytesOf<T> zeros{};
    return *reinterpret_cast<const T*>(zeros.bytes);
}

template <class T>
using WordsOf = std::array<std::uint32_t, (sizeof(T) + 3) / 4>;

template <class T>
WordsOf<T> to_words(const T& value) {
    WordsOf<T> words{};
    __builtin_memcpy(words.data(), static_cast<const void*>(&value), sizeof(T));
    return words;
}

template <class T>
T from_words(const WordsOf<T>& words) {
    T value = blank<T>();
    __builtin_memcpy(static_cast<void*>(&value), words.data(), sizeof(T));
    return value;
}

/// `op(a, b)` as a `T`, since arithmetic widens small types.
template <class T, class Op>
T combine(const Op& op, const T& a, const T& b) {
    return static_cast<T>(op(a, b));
}

/// The combination of a sequence that may be empty.
template <class T>
struct Partial {
    T value = blank<T>();
    bool is_empty = true;

    static Partial of(const T& only) { return {only, false}; }

    /// This sequence and then `next`.
    template <class Op>
    [[nodiscard]] T then(const T& next, const Op& op) const {
        return is_empty ? next : combine(op, value, next);
    }
    template <class Op>
    void append(const T& next, const Op& op) {
        *this = of(then(next, op));
    }
    template <class Op>
    void append(const Partial& next, const Op& op) {
        if (!next.is_empty) append(next.value, op);
    }
};

inline constexpr std::size_t widest_access = 16;

/// Neighbouring elements, aligned so that they move in the widest accesses that their size allows.
template <class T, std::size_t Length>
struct alignas(std::max(alignof(T), std::gcd(sizeof(T) * Length, widest_access))) Run {
    T values[Length];
};

/// The fewest elements that fill the widest access or, where their size is odd, whole words.
template <class T>
inline constexpr std::uint32_t run_length_of =
    std::has_single_bit(sizeof(T)) ? widest_access / std::gcd(sizeof(T), widest_access) : 4 / std::gcd(sizeof(T), 4U);

}  // namespace lanewise::algo::detail
