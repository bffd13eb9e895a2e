#pragma once
// The kernels that count digits on a GPU, before keys are moved by them.

#include "algo/parallel/digits.hpp"
#include "algo/parallel/sort_tuning.hpp"

#include <lanewise/algo/load_store.hpp>
#include <lanewise/atomic.hpp>
#include <lanewise/detail/algo/parallel/histogram.hpp>
#include <lanewise/detail/algo/parallel/tuning.hpp>

#include <cstdint>

namespace lanewise::algo::detail::parallel {

/// Adds the count of each digit of each pass to `counts[pass * radix + digit]`.
template <class Bits>
struct CountAllDigits {
    static constexpr TileShape shape = shape_for<Bits>(histogram_tuning);
    static constexpr std::uint32_t passes = sizeof(Bits);
    KeyOrder<Bits> order;

    void operator()(Group<shape.threads> group, Slice<const Bits> keys, Slice<Word> counts) const {
        target::only<target::Feature::ptx, target::Feature::check>();
        const auto own = group.template shared<Word, passes * radix>().unchecked();
        for (std::uint32_t bin = group.local_id(); bin < own.size(); bin += shape.threads) own[bin] = 0;
        group.barrier();
        const auto count = [&](Bits key) {
            const Bits ordinal =
                (passes > 1 && order.infinity != 0 ? float_ordinal(key, order.infinity) : key) ^ order.flip;
            LW_UNROLL
            for (std::uint32_t pass = 0; pass < passes; ++pass) {
                atomic_add(own[pass * radix + static_cast<Word>(ordinal >> pass * digit_bits) % radix], 1);
            }
        };
        for_each_element<shape>(group, keys, count);
        group.barrier();
        for (std::uint32_t bin = group.local_id(); bin < own.size(); bin += shape.threads) {
            if (own[bin] != 0) atomic_add(counts.unchecked()[bin], own[bin]);
        }
    }
};

/// Writes each tile's count of each digit to `counts[digit * tiles + tile]`, whose exclusive scan is then its place.
template <SortShape Shape, class Bits>
struct CountTileDigits {
    static_assert(Shape.threads == radix);
    Digit<Bits> digit;

    void operator()(Group<radix> group, Slice<const Bits> keys, Slice<Word> counts) const {
        target::only<target::Feature::wgsl>();
        const auto own = group.template shared<Word, radix>().unchecked();
        const std::uint32_t first = group.id() * Shape.size();
        const auto items = load_striped<Shape.items>(group, keys, first, digit.last_key());
        own[group.local_id()] = 0;
        group.barrier();
        // What pads the last tile adds to the last count, which is in no place.
        digit.with_reader([&](const auto& digit_of) {
            LW_UNROLL
            for (const Bits key : items) atomic_add(own[digit_of(key)], 1);
        });
        group.barrier();
        counts.unchecked()[group.local_id() * group.count() + group.id()] = own[group.local_id()];
    }
};

}  // namespace lanewise::algo::detail::parallel
