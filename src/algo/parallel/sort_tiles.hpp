#pragma once
// A pass of the radix sort moves each tile's keys to their digit's range of the output. A tile must know how many keys
// of each digit the earlier tiles have. On CUDA it looks back at what they publish, so that a pass reads the keys once
// (Adinets and Merrill's Onesweep). Elsewhere one launch counts each tile's digits, and a scan makes places of those.

#include "algo/parallel/digits.hpp"
#include "algo/parallel/sort_tuning.hpp"

#include <lanewise/algo/collectives.hpp>
#include <lanewise/algo/load_store.hpp>
#include <lanewise/atomic.hpp>
#include <lanewise/detail/algo/parallel/tuning.hpp>
#include <lanewise/ptx.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace lanewise::algo::detail::parallel {

/// One digit's counts in the tiles of a pass. A word is 0 until its tile publishes its own count there, and later where
/// the digit's next tile starts.
template <SortShape Shape>
class DigitChain {
public:
    DigitChain(Slice<Word> words, std::uint32_t digit) : words_(&words.unchecked()[digit]) {}

    void clear(std::uint32_t tile) const { word(tile) = 0; }
    void publish_count(std::uint32_t tile, std::uint32_t count) const { atomic_store(word(tile), count + first_count); }
    void publish_end(std::uint32_t tile, std::uint32_t end) const { atomic_store(word(tile), end + first_end); }

    /// Where this tile's keys start. Needs: it is not the first tile, which publishes only its end.
    [[nodiscard]] std::uint32_t look_back(std::uint32_t tile) const {
        std::uint32_t start = 0;
        while (true) {
            std::array<Word, Shape.look_back> seen{};
            LW_UNROLL
            for (std::uint32_t i = 0; i < Shape.look_back; ++i)
                seen[i] = atomic_load(word(tile - std::min(i + 1, tile)));
            LW_UNROLL
            for (Word state : seen) {
                --tile;
                while (state == 0) state = atomic_load(word(tile));
                if (state >= first_end) return start + (state - first_end);
                start += state - first_count;
            }
        }
    }

private:
    static constexpr Word first_count = 1;
    static constexpr Word first_end = first_count + Shape.size() + 1;
    static_assert(most_sorted + Shape.size() + first_end <= UINT32_MAX);

    [[nodiscard]] Word& word(std::uint32_t tile) const { return words_[tile * radix]; }

    Word* words_;
};

/// The lanes that agree with this one in the one bit of `mask`.
inline std::uint32_t lanes_with_bit(Subgroup subgroup, std::uint32_t value, std::uint32_t mask) {
    if (target::has(target::Feature::ptx)) {
        // With one predicate for both uses, ptxas makes those of all bits in one instruction. LLVM would make two.
        return ptx<
            "{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0; vote.sync.ballot.b32 %0, p, -1; "
            "@!p not.b32 %0, %0; }",
            std::uint32_t>(value, mask);
    }
    const bool is_set = (value & mask) != 0;
    const auto votes = static_cast<std::uint32_t>(subgroup.ballot(is_set));
    return is_set ? votes : ~votes;
}

/// Takes one number from `counters[digit]` for each lane, in the order of the lanes.
inline std::uint32_t take_in_order(Subgroup subgroup, Word* counters, std::uint32_t digit) {
    std::uint32_t peers = UINT32_MAX >> (most_lanes - subgroup.size());
    LW_UNROLL
    for (std::uint32_t mask = 1; mask < radix; mask *= 2) peers &= lanes_with_bit(subgroup, digit, mask);
    const std::uint32_t earlier = std::popcount(peers & ((1U << subgroup.lane()) - 1));
    const bool is_last = (peers & (UINT32_MAX - 1) << subgroup.lane()) == 0;
    if (target::has(target::Feature::wgsl)) {
        // WGSL has no barrier for a subgroup.
        const std::uint32_t first = is_last ? atomic_add(counters[digit], earlier + 1) : 0;
        return subgroup.shuffle(first, std::bit_width(peers) - 1) + earlier;
    }
    const std::uint32_t taken = counters[digit] + earlier;
    subgroup.barrier();
    if (is_last) counters[digit] = taken + 1;
    subgroup.barrier();
    return taken;
}

/// Sorts a tile by one digit in shared memory, so that neighbouring threads write neighbouring keys.
///
/// With a look-back, `places` has the counts of the pass's digits in all keys, `chain` is zero, and the kernel clears
/// `next_chain` for the next pass. Without, `places` is the scan of CountTileDigits, and the chains are not used.
template <SortShape Shape, class Bits>
struct MoveTileByDigit {
    using Team = Group<Shape.threads>;
    using Words = std::array<Word, Shape.items>;
    /// Narrow keys take a word each in shared memory, since WebGPU is slow to write less.
    using Staged = std::conditional_t<sizeof(Bits) < sizeof(Word), Word, Bits>;
    static constexpr bool looks_back = Shape.look_back > 0;
    /// Each 32 threads have a counter for each digit.
    static constexpr std::uint32_t squads = Shape.threads / most_lanes;
    static constexpr std::uint32_t stage_words =
        std::max<Word>(squads * radix, Shape.size() * sizeof(Staged) / sizeof(Word));

    Digit<Bits> digit;
    Carried carried;

    void operator()(Team group, Slice<const Bits> keys_in, Slice<Bits> keys_out, Slice<const Word> words_in,
                    Slice<Word> words_out, Slice<const Word> places, Slice<Word> chain, Slice<Word> next_chain) const {
        if constexpr (looks_back) {
            target::only<target::Feature::ptx, target::Feature::check>();
            launch_bounds<Shape.resident_groups>();
        } else {
            target::only<target::Feature::wgsl>();
        }
        // The counters, then the keys, and then their words.
        const Slice<Staged> stage = group.template shared<Staged, stage_words * sizeof(Word) / sizeof(Staged)>();
        const Unchecked<Word> counters = stage.template as<Word>().unchecked();
        // What to add to a key's place in the sorted tile, by its digit, for its place in the output.
        const Unchecked<Word> moves = group.template shared<Word, radix>().unchecked();

        const Subgroup subgroup = group.subgroup();
        const std::uint32_t tile = group.id();
        const std::uint32_t length = count_from(tile * Shape.size(), keys_in.size(), Shape.size());
        const std::uint32_t first = tile * Shape.size() + subgroup.id() * subgroup.size() * Shape.items;
        // What pads the last tile sorts to its end, and is not written.
        const auto keys = load_striped<Shape.items>(subgroup, keys_in, first, digit.last_key());
        LW_UNROLL
        for (std::uint32_t i = 0; i < radix / most_lanes; ++i) counters[striped_place<1>(group, i)] = 0;
        group.barrier();

        Word* squad_counters = &counters[group.local_id() / most_lanes * radix];
        Words digits{};
        digit.with_reader([&](const auto& digit_of) {
            LW_UNROLL
            for (std::uint32_t i = 0; i < Shape.items; ++i) digits[i] = digit_of(keys[i]);
        });
        LW_UNROLL
        for (const Word value : digits) atomic_add(squad_counters[value], 1);
        group.barrier();

        // The first threads each look after a digit. Counts are published early, so that few tiles have to wait.
        const std::uint32_t own = group.local_id();
        const bool has_digit = own < radix;
        const DigitChain<Shape> own_chain(chain, own);
        const std::uint32_t count = has_digit ? count_of(counters, own) : 0;
        if (looks_back && has_digit && tile > 0) own_chain.publish_count(tile, count);
        const std::uint32_t start_in_tile = group_exclusive_scan(group, count, 0).value;
        if (has_digit) make_places(counters, own, start_in_tile);
        group.barrier();

        const Words ranks = rank(group, digits, squad_counters);
        LW_UNROLL
        for (std::uint32_t i = 0; i < Shape.items; ++i) stage.unchecked()[ranks[i]] = keys[i];

        std::uint32_t start = 0;
        if constexpr (looks_back) {
            if (tile == 0) start = group_exclusive_scan(group, has_digit ? places.unchecked()[own] : 0, 0).value;
            if (has_digit) {
                if (tile > 0) start = own_chain.look_back(tile);
                own_chain.publish_end(tile, start + count);
                DigitChain<Shape>(next_chain, own).clear(tile);
            }
        } else {
            start = places.unchecked()[own * group.count() + tile];
        }
        if (has_digit) moves[own] = start - start_in_tile;
        group.barrier();

        const Words targets = write_keys(group, stage.unchecked(), moves, length, keys_out);
        if (carried == Carried::nothing) return;
        const Words words = load_words(subgroup, words_in, first);
        group.barrier();
        LW_UNROLL
        for (std::uint32_t i = 0; i < Shape.items; ++i) counters[ranks[i]] = words[i];
        group.barrier();
        LW_UNROLL
        for (std::uint32_t i = 0; i < Shape.items; ++i) {
            const std::uint32_t place = striped_place<1>(group, i);
            if (place < length) words_out.unchecked()[targets[i]] = counters[place];
        }
    }

    static std::uint32_t count_of(Unchecked<Word> counters, std::uint32_t value) {
        std::uint32_t count = 0;
        LW_UNROLL
        for (std::uint32_t squad = 0; squad < squads; ++squad) count += counters[squad * radix + value];
        return count;
    }

    /// Turns each squad's count of a digit into the place in the sorted tile of its first such key.
    static void make_places(Unchecked<Word> counters, std::uint32_t value, std::uint32_t place) {
        LW_UNROLL
        for (std::uint32_t squad = 0; squad < squads; ++squad) {
            Word& counter = counters[squad * radix + value];
            place += std::exchange(counter, place);
        }
    }

    /// Each key's place in the sorted tile. It ends with a barrier, after which the counters are free.
    static Words rank(Team group, Words digits, Word* squad_counters) {
        const Subgroup subgroup = group.subgroup();
        // Small subgroups take turns at their squad's counters, in the order of their keys.
        const std::uint32_t turns = most_lanes / subgroup.size();
        for (std::uint32_t turn = 0; turn < turns; ++turn) {
            if (subgroup.id() % turns == turn) {
                LW_UNROLL
                for (Word& item : digits) item = take_in_order(subgroup, squad_counters, item);
            }
            group.barrier();
        }
        return digits;
    }

    /// Returns where each of the thread's keys went.
    Words write_keys(Team group, Unchecked<Staged> sorted, Unchecked<Word> moves, std::uint32_t length,
                     Slice<Bits> keys_out) const {
        Words targets{};
        digit.with_reader([&](const auto& digit_of) {
            LW_UNROLL
            for (std::uint32_t i = 0; i < Shape.items; ++i) {
                const std::uint32_t place = striped_place<1>(group, i);
                const auto key = static_cast<Bits>(sorted[place]);
                targets[i] = moves[digit_of(key)] + place;
                if (place < length) keys_out.unchecked()[targets[i]] = key;
            }
        });
        return targets;
    }

    [[nodiscard]] Words load_words(Subgroup subgroup, Slice<const Word> words_in, std::uint32_t first) const {
        if (carried == Carried::words) return load_striped<Shape.items>(subgroup, words_in, first, 0);
        Words indices{};
        LW_UNROLL
        for (std::uint32_t i = 0; i < Shape.items; ++i) indices[i] = first + striped_place<1>(subgroup, i);
        return indices;
    }
};

}  // namespace lanewise::algo::detail::parallel
