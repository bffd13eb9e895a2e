#pragma once
// The launches of a radix sort: a pass for each byte of the key, from the least significant.

#include "algo/parallel/sort_counts.hpp"
#include "algo/parallel/sort_loops.hpp"
#include "algo/parallel/sort_tiles.hpp"

#include <lanewise/algo/scan.hpp>
#include <lanewise/detail/algo/arguments.hpp>
#include <lanewise/detail/algo/parallel/steps.hpp>

#include <cstdint>

namespace lanewise::algo::detail::parallel {

/// Keys, and the words that go with them. Where there are none, `words` is some other buffer that is not touched.
template <class Bits>
struct Pairs {
    BufferSlice<Bits> keys;
    BufferSlice<Word> words;
};

/// Calls `move(pass, carried, from, to)` for each pass, through a spare buffer, so that the last one writes `out`.
template <class Bits, class Move>
Result<void> alternate(const Stream& stream, const BufferSlice<Bits>& in, const BufferSlice<Bits>& out,
                       const Cargo& cargo, const Move& move) {
    constexpr std::uint32_t passes = sizeof(Bits);
    const bool has_words = cargo.kind != Carried::nothing;
    const bool is_in_place = share_bytes(region_of(in), region_of(out)) ||
                             (cargo.kind == Carried::words && share_bytes(region_of(cargo.in), region_of(cargo.out)));
    const std::size_t spare_size = passes > 1 || is_in_place ? in.size() : 1;
    const Pairs<Bits> spare{LW_TRY(stream.alloc_for_overwrite<Bits>(spare_size)),
                            LW_TRY(stream.alloc_for_overwrite<Word>(has_words ? spare_size : 1))};
    const Pairs<Bits> last{out, has_words ? cargo.out : spare.words};
    Pairs<Bits> from{in, cargo.kind == Carried::words ? cargo.in : last.words};
    if (passes == 1 && !is_in_place) return move(0, cargo.kind, from, last);

    for (std::uint32_t pass = 0; pass < passes; ++pass) {
        const Pairs<Bits>& to = pass % 2 == 0 ? spare : last;
        LW_TRY(move(pass, pass > 0 && has_words ? Carried::words : cargo.kind, from, to));
        from = to;
    }
    if (passes % 2 == 0) return {};
    if (has_words) LW_TRY(stream.copy(last.words, spare.words));
    return stream.copy(last.keys, spare.keys);
}

template <SortShape Shape, class Bits>
Result<void> sort_in_one_sweep(const Stream& stream, const DeviceInfo& device, KeyOrder<Bits> order,
                               const BufferSlice<Bits>& in, const BufferSlice<Bits>& out, const Cargo& cargo) {
    using Count = CountAllDigits<Bits>;
    const std::size_t tiles = divide_up<std::size_t>(in.size(), Shape.size());
    // Each pass's counts, and then two chains that the passes use in turn.
    constexpr std::size_t count_words = Count::passes * radix;
    const std::size_t chain_words = tiles * radix;
    const auto scratch = LW_TRY(stream.alloc_for_overwrite<Word>(count_words + 2 * chain_words));
    const auto chain = [&](std::uint32_t pass) {
        return scratch.slice(count_words + pass % 2 * chain_words, chain_words);
    };
    LW_TRY(clear(stream, LW_TRY(scratch.slice(0, count_words + chain_words))));

    const std::size_t counters = std::min<std::size_t>(divide_up<std::size_t>(in.size(), Count::shape.size()),
                                                       device.compute_units * histogram_groups_per_unit);
    LW_TRY(stream.launch(Groups<Count::shape.threads>{counters}, Count{order}, in, scratch));
    const auto move = [&](std::uint32_t pass, Carried carried, const Pairs<Bits>& from,
                          const Pairs<Bits>& to) -> Result<void> {
        return stream.launch(Groups<Shape.threads>{tiles}, MoveTileByDigit<Shape, Bits>{{order, pass}, carried},
                             from.keys, to.keys, from.words, to.words, LW_TRY(scratch.slice(pass * radix, radix)),
                             LW_TRY(chain(pass)), LW_TRY(chain(pass + 1)));
    };
    return alternate(stream, in, out, cargo, move);
}

template <class Bits>
Result<void> sort_with_scans(const Stream& stream, const DeviceInfo& device, KeyOrder<Bits> order,
                             const BufferSlice<Bits>& in, const BufferSlice<Bits>& out, const Cargo& cargo) {
    constexpr SortShape shape = webgpu_sort_shape<Bits>;
    const bool is_loop = runs_loops(device);
    const std::size_t tiles = divide_up<std::size_t>(in.size(), is_loop ? cpu_sort_tile : shape.size());
    const auto places = LW_TRY(stream.alloc_for_overwrite<Word>(tiles * radix));
    const auto move = [&](std::uint32_t pass, Carried carried, const Pairs<Bits>& from,
                          const Pairs<Bits>& to) -> Result<void> {
        const Digit<Bits> digit(order, pass);
        LW_TRY(is_loop ? stream.launch(Groups<1>{tiles}, CountDigitsInLoop<Bits>{digit}, from.keys, places)
                       : stream.launch(Groups<shape.threads>{tiles}, CountTileDigits<shape, Bits>{digit}, from.keys,
                                       places));
        LW_TRY(exclusive_scan(stream, places, places));
        if (is_loop) {
            return stream.launch(Groups<1>{tiles}, MoveByDigitInLoop<Bits>{digit, carried}, from.keys, to.keys,
                                 from.words, to.words, places);
        }
        return stream.launch(Groups<shape.threads>{tiles}, MoveTileByDigit<shape, Bits>{digit, carried}, from.keys,
                             to.keys, from.words, to.words, places, places, places);
    };
    return alternate(stream, in, out, cargo, move);
}

}  // namespace lanewise::algo::detail::parallel
