#pragma once
// A pass of the radix sort on `cpu`, where one thread takes a tile's keys in their order.

#include "algo/parallel/digits.hpp"
#include "algo/parallel/sort_tuning.hpp"

#include <lanewise/algo/load_store.hpp>
#include <lanewise/detail/algo/parallel/tuning.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace lanewise::algo::detail::parallel {

/// As CountTileDigits.
template <class Bits>
struct CountDigitsInLoop {
    Digit<Bits> digit;

    void operator()(Group<1> group, Slice<const Bits> keys, Slice<Word> counts) const {
        only_on_cpu();
        const std::size_t first = std::size_t{group.id()} * cpu_sort_tile;
        const std::size_t last = first + count_from(first, keys.size(), cpu_sort_tile);
        std::array<Word, radix> own{};
        digit.with_reader([&](const auto& digit_of) {
            for (std::size_t i = first; i < last; ++i) ++own[digit_of(keys.unchecked()[i])];
        });
        LW_UNROLL_BY(1)
        for (std::uint32_t value = 0; value < radix; ++value)
            counts.unchecked()[value * group.count() + group.id()] = own[value];
    }
};

/// As MoveTileByDigit without a look-back.
template <class Bits>
struct MoveByDigitInLoop {
    Digit<Bits> digit;
    Carried carried;

    void operator()(Group<1> group, Slice<const Bits> keys_in, Slice<Bits> keys_out, Slice<const Word> words_in,
                    Slice<Word> words_out, Slice<const Word> places) const {
        only_on_cpu();
        const std::size_t first = std::size_t{group.id()} * cpu_sort_tile;
        const std::size_t last = first + count_from(first, keys_in.size(), cpu_sort_tile);
        std::array<Word, radix> next{};
        LW_UNROLL_BY(1)
        for (std::uint32_t value = 0; value < radix; ++value)
            next[value] = places.unchecked()[value * group.count() + group.id()];
        digit.with_reader([&](const auto& digit_of) {
            for (std::size_t i = first; i < last; ++i) {
                const Bits key = keys_in.unchecked()[i];
                const Word target = next[digit_of(key)]++;
                keys_out.unchecked()[target] = key;
                if (carried == Carried::nothing) continue;
                words_out.unchecked()[target] =
                    carried == Carried::words ? words_in.unchecked()[i] : static_cast<Word>(i);
            }
        });
    }
};

}  // namespace lanewise::algo::detail::parallel
