#pragma once
// sums += a · b, three ways. A factor has an inner dimension, which the product sums over, and an outer one.

#include <lanewise/detail/tile/plane.hpp>
#include <lanewise/detail/tile/repeat.hpp>
#include <lanewise/sm80.hpp>
#include <lanewise/sm90/wgmma.hpp>
#include <lanewise/tile/shared.hpp>
#include <lanewise/tile/tile.hpp>
#include <lanewise/vec.hpp>

#include <array>
#include <cstdint>

namespace lanewise::tile::detail {

using sm90::Major;
using Words = std::array<std::uint32_t, 4>;

/// How far along the inner dimension one tensor-core instruction goes: a slab.
template <class T>
inline constexpr std::uint32_t slab = 32 / sizeof(T);

template <class Block, Major Order>
struct SharedFactor {
    using T = Block::value_type;
    static constexpr Major major = Order;
    static constexpr std::uint32_t outer = Order == Major::inner ? Block::rows : Block::columns;
    static constexpr std::uint32_t inner = Order == Major::inner ? Block::columns : Block::rows;
    static constexpr bool suits_tensor_cores =
        Factor<T> && (Order == Major::inner || sizeof(T) == 2) && inner % slab<T> == 0;

    const Block& block;

    [[nodiscard]] const T* at(std::uint32_t across, std::uint32_t along) const {
        return &block.elements[Order == Major::inner ? Block::place_of(across, along) : Block::place_of(along, across)];
    }

    /// Four neighbours along the inner dimension.
    [[nodiscard]] Vec<SumOf<T>, 4> four(std::uint32_t across, std::uint32_t along) const {
        Vec<T, 4> values;
        if constexpr (Order == Major::inner) values = *reinterpret_cast<const Vec<T, 4>*>(at(across, along));
        Vec<SumOf<T>, 4> wide;
        LW_UNROLL
        for (std::uint32_t k = 0; k < 4; ++k) {
            // NOLINTNEXTLINE(bugprone-signed-char-misuse): these are numbers.
            wide[k] = static_cast<SumOf<T>>(Order == Major::inner ? values[k] : *at(across, along + k));
        }
        return wide;
    }

    /// The four matrices of `ldmatrix` that cover 16 outer indices and a slab. Each lane names its own matrix's half.
    [[nodiscard]] Words matrices(std::uint32_t across, std::uint32_t along, std::uint32_t outer_half,
                                 std::uint32_t inner_half) const {
        const std::uint32_t row = lanewise_local_id() % 8;
        across += 8 * outer_half;
        along += Block::chunk * inner_half;
        if constexpr (Order == Major::inner) {
            return sm80::load_matrices(at(across + row, along));
        } else {
            return sm80::load_matrices<true>(at(across, along + row));
        }
    }
    [[nodiscard]] Words as_left(std::uint32_t band, std::uint32_t band_rows, std::uint32_t along) const {
        const std::uint32_t thread = lanewise_local_id();
        return matrices(band * band_rows + thread / 32 * 16, along, thread / 8 % 2, thread / 16 % 2);
    }
    [[nodiscard]] Words as_right(std::uint32_t across, std::uint32_t along) const {
        const std::uint32_t thread = lanewise_local_id();
        return matrices(across, along, thread / 16 % 2, thread / 8 % 2);
    }

    /// `across` is a multiple of 64. The hardware swizzles by the address, so a start within a row is just an offset.
    [[nodiscard]] sm90::MatrixDescriptor descriptor(std::uint32_t across, std::uint32_t along) const {
        constexpr std::uint32_t next_panel = Order == Major::inner ? chunk_bytes : Block::rows * panel_bytes;
        constexpr std::uint32_t next_eight_rows = 8 * panel_bytes;
        const std::uint32_t row = Order == Major::inner ? across : along;
        const std::uint32_t column = Order == Major::inner ? along : across;
        return sm90::MatrixDescriptor::of(&block, next_panel, next_eight_rows, sm90::Swizzle::bytes_128)
            .advanced((column / Block::panel * Block::rows + row) * panel_bytes + column % Block::panel * sizeof(T));
    }
};

/// A tile as a left factor, rounded to 16 bits. A tensor core's sums already lie as such a factor does.
template <class Element, class Held>
struct RegisterFactor {
    using T = Element;
    static constexpr std::uint32_t outer = Held::rows;
    static constexpr std::uint32_t inner = Held::columns;
    static constexpr bool suits_tensor_cores = is_narrow_float<T> && inner % 16 == 0;

    const Held& tile;

    [[nodiscard]] Words as_left(std::uint32_t band, std::uint32_t /*band_rows*/, std::uint32_t along) const {
        Words words;
        LW_UNROLL
        for (std::uint32_t word = 0; word < 4; ++word) {
            const auto* const pair = &tile.own[2 * band + word % 2][along / 4 + word / 2 * 2];
            words[word] = pack<T>(pair[0], pair[1]);
        }
        return words;
    }
};

template <class Sums, class A, class B>
void multiply_by_wgmma(Sums& sums, const A& a, const B& b) {
    using T = B::T;
    constexpr std::uint32_t bands = Sums::own_rows / 2;
    constexpr std::uint32_t slabs = B::inner / slab<T>;
    constexpr bool is_in_registers = !requires { A::major; };
    const auto own = [&](std::uint32_t band, std::uint32_t i) -> auto& {
        return sums.own[2 * band + i / 2 % 2][i / 4 * 2 + i % 2];
    };
    std::array<SumOf<T>, Sums::columns / 2> registers[bands];
    Words left[bands][is_in_registers ? slabs : 1];
    LW_UNROLL
    for (std::uint32_t band = 0; band < bands; ++band) {
        LW_UNROLL
        for (std::uint32_t i = 0; i < Sums::columns / 2; ++i) registers[band][i] = own(band, i);
        sm90::pin(registers[band]);
        if constexpr (is_in_registers) {
            LW_UNROLL
            for (std::uint32_t step = 0; step < slabs; ++step) {
                left[band][step] = a.as_left(band, 0, step * slab<T>);
                sm90::pin(left[band][step]);
            }
        }
    }
    sm90::wgmma_fence();
    LW_UNROLL_BY(slabs * bands)
    for (std::uint32_t i = 0; i < slabs * bands; ++i) {
        const std::uint32_t band = i % bands;
        const std::uint32_t along = i / bands * slab<T>;
        if constexpr (is_in_registers) {
            sm90::wgmma<T, B::major>(registers[band], left[band][i / bands], b.descriptor(0, along));
        } else {
            const std::uint32_t top = band * Sums::Layout::band + lanewise_local_id() / 128 * 64;
            sm90::wgmma<T, A::major, B::major>(registers[band], a.descriptor(top, along), b.descriptor(0, along));
        }
    }
    sm90::wgmma_commit();
    sm90::wgmma_wait();
    LW_UNROLL
    for (std::uint32_t band = 0; band < bands; ++band) {
        sm90::pin(registers[band]);
        LW_UNROLL
        for (std::uint32_t i = 0; i < Sums::columns / 2; ++i) own(band, i) = registers[band][i];
    }
}

template <class Sums, class A, class B>
void multiply_by_mma(Sums& sums, const A& a, const B& b) {
    using T = B::T;
    constexpr std::uint32_t bands = Sums::own_rows / 2;
    LW_UNROLL
    for (std::uint32_t along = 0; along < B::inner; along += slab<T>) {
        Words left[bands];
        LW_UNROLL
        for (std::uint32_t band = 0; band < bands; ++band) left[band] = a.as_left(band, Sums::Layout::band, along);
        LW_UNROLL
        for (std::uint32_t across = 0; across < Sums::columns; across += 16) {
            const Words right = b.as_right(across, along);
            LW_UNROLL
            for (std::uint32_t i = 0; i < 2 * bands; ++i) {
                const std::uint32_t half = i % 2;
                auto* const upper = &sums.own[i - half][across / 4 + 2 * half];
                auto* const lower = &sums.own[i - half + 1][across / 4 + 2 * half];
                std::array<SumOf<T>, 4> four{upper[0], upper[1], lower[0], lower[1]};
                sm80::mma<T>(four, left[i / 2], {right[2 * half], right[2 * half + 1]});
                upper[0] = four[0];
                upper[1] = four[1];
                lower[0] = four[2];
                lower[1] = four[3];
            }
        }
    }
}

/// Adds the products of four inner indices from `along`, for which `left` has the thread's rows.
template <class Sums, class Four, class B>
void add_four_products(Sums& sums, const Four (&left)[Sums::own_rows], const B& b, std::uint32_t along) {
    repeat<Sums::own_columns>([&](std::uint32_t j) {
        const Four right = b.four(Sums::column_of(j), along);
        LW_UNROLL
        for (std::uint32_t i = 0; i < 4 * Sums::own_rows; ++i) sums.own[i / 4][j] += left[i / 4][i % 4] * right[i % 4];
    });
}

template <class Sums, class Block, Major Order, class B>
void multiply_plainly(Subgroup /*subgroup*/, Sums& sums, const SharedFactor<Block, Order>& a, const B& b) {
    LW_UNROLL_BY(1)
    for (std::uint32_t along = 0; along < B::inner; along += 4) {
        Vec<typename Sums::value_type, 4> left[Sums::own_rows];
        LW_UNROLL
        for (std::uint32_t i = 0; i < Sums::own_rows; ++i) left[i] = a.four(Sums::row_of(i), along);
        add_four_products(sums, left, b, along);
    }
}

/// Four inner indices lie in two neighbouring lanes. Which pair is a variable, so that half of the loop stays rolled.
template <class Sums, class T, class Held, class B>
void multiply_plainly(Subgroup subgroup, Sums& sums, const RegisterFactor<T, Held>& a, const B& b) {
    using Sum = Sums::value_type;
    LW_UNROLL_BY(1)
    for (std::uint32_t pair = 0; pair < 2; ++pair) {
        repeat<B::inner / 8>([&](std::uint32_t block) {
            Vec<Sum, 4> left[Sums::own_rows];
            LW_UNROLL
            for (std::uint32_t i = 0; i < 4 * Sums::own_rows; ++i) {
                const auto own = static_cast<Sum>(static_cast<T>(a.tile.own[i / 4][2 * block + i % 2]));
                left[i / 4][i % 4] = subgroup.shuffle(own, subgroup.lane() / 4 * 4 + 2 * pair + i / 2 % 2);
            }
            add_four_products(sums, left, b, 8 * block + 4 * pair);
        });
    }
}

}  // namespace lanewise::tile::detail
