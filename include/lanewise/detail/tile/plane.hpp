#pragma once
// Masked loads and stores of a tile, on a matrix with any strides.

#include <lanewise/detail/tile/repeat.hpp>
#include <lanewise/numeric.hpp>
#include <lanewise/sm80.hpp>
#include <lanewise/tile/tile.hpp>
#include <lanewise/vec.hpp>

#include <bit>
#include <cstdint>
#include <type_traits>

namespace lanewise::tile::detail {

template <class T>
struct Plane {
    T* first;
    std::uint32_t rows;
    std::uint32_t columns;
    std::uint64_t row_stride;
    std::uint64_t column_stride;

    /// A place that has wrapped below zero is outside.
    [[nodiscard]] bool contains(std::uint32_t row, std::uint32_t column) const {
        return (row < rows) & (column < columns);
    }
    [[nodiscard]] T* at(std::uint32_t row, std::uint32_t column) const {
        return first + row * row_stride + column * column_stride;
    }

    /// Whether each `Run` elements from `left` on can be one aligned access, wholly inside or wholly outside.
    template <std::uint32_t Run>
    [[nodiscard]] bool has_runs(std::uint32_t left) const {
        return column_stride == 1 && (row_stride | columns | left) % Run == 0 &&
               reinterpret_cast<std::uintptr_t>(first) % (Run * sizeof(T)) == 0;
    }
    template <class Run>
    [[nodiscard]] auto& run_at(std::uint32_t row, std::uint32_t column) const {
        return *reinterpret_cast<std::conditional_t<std::is_const_v<T>, const Run, Run>*>(first + row * row_stride +
                                                                                          column);
    }
};

template <class T>
inline constexpr bool is_narrow_float = std::is_same_v<T, half> || std::is_same_v<T, bfloat16>;

/// Two values as a `T` each, in one word.
template <class T, class From>
std::uint32_t pack(From low, From high) {
    if constexpr (std::is_same_v<From, float> && is_narrow_float<T>) {
        if (target::has(target::Feature::sm_80)) return sm80::pack<T>(low, high);
    }
    return std::bit_cast<std::uint32_t>(Vec<T, 2>{static_cast<T>(low), static_cast<T>(high)});
}

/// How many of a thread's neighbouring elements move in one access.
template <class Held, class T>
consteval std::uint32_t run_of() {
    if (Held::columns == 1 || !std::has_single_bit(sizeof(T)) || sizeof(T) >= 16) return 1;
    return Held::Layout::run * sizeof(T) <= 16 ? Held::Layout::run : 16 / sizeof(T);
}

/// Calls `visit(index, element)` for each of the thread's elements that lies inside, where `index` counts them along
/// its rows. The loop stays rolled, for it is the rare way, and would else be most of a kernel's code.
template <class Held, class T, class Visit>
void visit_singly(const Plane<T>& plane, std::uint32_t top, std::uint32_t left, Visit visit) {
    LW_UNROLL_BY(1)
    for (std::uint32_t index = 0; index < Held::own_rows * Held::own_columns; ++index) {
        const std::uint32_t row = Held::row_of(index / Held::own_columns, top);
        const std::uint32_t column = Held::column_of(index % Held::own_columns, left);
        if (plane.contains(row, column)) visit(index, *plane.at(row, column));
    }
}

/// A tile with no more elements than this in each thread needs no rolled loop, nor the memory that one takes.
inline constexpr std::uint32_t few_elements = 32;

/// Calls `take(own element, value)` for each element of the tile at `top` and `left` that lies inside `plane`.
template <class Held, class T, class Take>
void read(Held& tile, const Plane<const T>& plane, std::uint32_t top, std::uint32_t left, Take take) {
    constexpr std::uint32_t run = run_of<Held, T>();
    if constexpr (run > 1) {
        if (plane.template has_runs<run>(left)) {
            return repeat<Held::own_rows, Held::own_columns / run>([&](std::uint32_t i, std::uint32_t j) {
                const std::uint32_t row = Held::row_of(i, top);
                const std::uint32_t column = Held::column_of(j * run, left);
                if (!plane.contains(row, column)) return;
                const Vec<T, run> values = plane.template run_at<Vec<T, run>>(row, column);
                LW_UNROLL
                for (std::uint32_t k = 0; k < run; ++k) take(tile.own[i][j * run + k], values[k]);
            });
        }
    }
    constexpr std::uint32_t count = Held::own_rows * Held::own_columns;
    T staged[count];
    if constexpr (count > few_elements) {
        visit_singly<Held>(plane, top, left, [&](std::uint32_t index, T value) { staged[index] = value; });
    }
    repeat<Held::own_rows, Held::own_columns>([&](std::uint32_t i, std::uint32_t j) {
        const std::uint32_t row = Held::row_of(i, top);
        const std::uint32_t column = Held::column_of(j, left);
        if (!plane.contains(row, column)) return;
        take(tile.own[i][j], count > few_elements ? staged[i * Held::own_columns + j] : *plane.at(row, column));
    });
}

/// Four neighbouring lanes transpose the four words that each holds.
inline void transpose_among_four(Subgroup subgroup, Vec<std::uint32_t, 4>& words) {
    const auto swap = [&](std::uint32_t mask, std::uint32_t& low, std::uint32_t& high) {
        const bool is_upper = (subgroup.lane() & mask) != 0;
        const std::uint32_t received = subgroup.shuffle_xor(is_upper ? low : high, mask);
        low = is_upper ? received : low;
        high = is_upper ? high : received;
    };
    swap(1, words[0], words[1]);
    swap(1, words[2], words[3]);
    swap(2, words[0], words[2]);
    swap(2, words[1], words[3]);
}

/// A fragment's 16-bit pairs would each fill an eighth of a memory sector, so the lanes first trade for 16 bytes each.
template <class Held, class T>
void write_traded(Subgroup subgroup, const Plane<T>& plane, std::uint32_t top, std::uint32_t left, const Held& tile) {
    // A lane may just have read what its neighbour now writes.
    subgroup.barrier();
    repeat<Held::own_rows, Held::columns / 32>([&](std::uint32_t i, std::uint32_t j) {
        Vec<std::uint32_t, 4> words;
        LW_UNROLL
        for (std::uint32_t k = 0; k < 4; ++k)
            words[k] = pack<T>(tile.own[i][8 * j + 2 * k], tile.own[i][8 * j + 2 * k + 1]);
        transpose_among_four(subgroup, words);
        const std::uint32_t row = Held::row_of(i, top);
        const std::uint32_t column = left + subgroup.lane() % 4 * 8 + 32 * j;
        if (plane.contains(row, column)) plane.template run_at<Vec<std::uint32_t, 4>>(row, column) = words;
    });
}

template <std::uint32_t Run, class Held, class T>
void write_runs(const Plane<T>& plane, std::uint32_t top, std::uint32_t left, const Held& tile) {
    repeat<Held::own_rows, Held::own_columns / Run>([&](std::uint32_t i, std::uint32_t j) {
        const std::uint32_t row = Held::row_of(i, top);
        const std::uint32_t column = Held::column_of(j * Run, left);
        if (!plane.contains(row, column)) return;
        const auto* const values = &tile.own[i][j * Run];
        if constexpr (sizeof(T) == 2) {
            Vec<std::uint32_t, Run / 2> words;
            LW_UNROLL
            for (std::uint32_t k = 0; k < Run / 2; ++k) words[k] = pack<T>(values[2 * k], values[2 * k + 1]);
            plane.template run_at<decltype(words)>(row, column) = words;
        } else {
            Vec<T, Run> converted;
            LW_UNROLL
            for (std::uint32_t k = 0; k < Run; ++k) converted[k] = static_cast<T>(values[k]);
            plane.template run_at<decltype(converted)>(row, column) = converted;
        }
    });
}

template <class Held, class T>
void write(auto group, const Plane<T>& plane, std::uint32_t top, std::uint32_t left, const Held& tile) {
    using Layout = Held::Layout;
    // Of the threads that hold copies of an element, the first writes it.
    if (Held::columns == 1 && group.local_id() % Layout::lanes != 0) return;
    if (Held::rows == 1 && group.local_id() >= Layout::lanes) return;

    constexpr std::uint32_t run = run_of<Held, T>();
    constexpr bool can_trade =
        sizeof(T) == 2 && Layout::lanes == 4 && Layout::run == 2 && Held::rows > 1 && Held::columns % 32 == 0;
    const bool trades = can_trade && (target::has(target::Feature::ptx) || target::has(target::Feature::check));
    if (trades) {
        if constexpr (can_trade) {
            if (plane.template has_runs<8>(left)) return write_traded(group.subgroup(), plane, top, left, tile);
        }
    } else if constexpr (run > 1) {
        if (plane.template has_runs<run>(left)) return write_runs<run>(plane, top, left, tile);
    }
    if constexpr (constexpr std::uint32_t count = Held::own_rows * Held::own_columns; count > few_elements) {
        std::remove_cvref_t<decltype(tile.own[0][0])> staged[count];
        repeat<Held::own_rows, Held::own_columns>(
            [&](std::uint32_t i, std::uint32_t j) { staged[i * Held::own_columns + j] = tile.own[i][j]; });
        visit_singly<Held>(plane, top, left,
                           [&](std::uint32_t index, T& element) { element = static_cast<T>(staged[index]); });
    } else {
        repeat<Held::own_rows, Held::own_columns>([&](std::uint32_t i, std::uint32_t j) {
            const std::uint32_t row = Held::row_of(i, top);
            const std::uint32_t column = Held::column_of(j, left);
            if (plane.contains(row, column)) *plane.at(row, column) = static_cast<T>(tile.own[i][j]);
        });
    }
}

}  // namespace lanewise::tile::detail
