#pragma once
// For the CPU: a piece of every row of a tile at once, with a SIMD lane for each row. Its codes are unsigned, since x86
// multiplies unsigned bytes by signed ones.

#include "formats/blocks.hpp"
#include "llm/engine/geometry.hpp"
#include "llm/engine/kernels/hardware.hpp"

namespace lanewise::llm {

/// A value for each row of a tile. Functions take these by reference, since the host's ABI may have no such register.
template <class T>
using RowLanes = T __attribute__((ext_vector_type(tile_rows)));

struct TileCodes {
    using Words = RowLanes<std::uint32_t>;
    static constexpr std::uint32_t each_byte = formats::blocks::each_byte;

    Words words[8];  ///< Word `w` has the codes of values `4w` to `4w + 3`, a byte each.

    /// From rows whose byte `i` has values `i` and `i + 16`. `flipped` are bits to invert in each nibble.
    void set_nibbles(const Word4 (&rows)[tile_rows], std::uint32_t flipped) {
        Words packed[4];
        transpose(rows, packed);
        LW_UNROLL
        for (std::uint32_t word = 0; word < 4; ++word) {
            packed[word] ^= 0x1111'1111U * flipped;
            words[word] = packed[word] & each_byte * 15;
            words[word + 4] = packed[word] >> 4 & each_byte * 15;
        }
    }

    /// Gives each code two more bits, from rows in which byte `b` of each word has value `4w + b` at bit `2w`.
    void append_pairs(const Word2 (&rows)[tile_rows], std::uint32_t flipped) {
        Words both[2];
        __builtin_memcpy(both, rows, sizeof both);
        const Words halves[2] = {
            __builtin_shufflevector(both[0], both[1], 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30),
            __builtin_shufflevector(both[0], both[1], 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31)};
        LW_UNROLL
        for (std::uint32_t word = 0; word < 8; ++word) {
            words[word] =
                words[word] << 2 | ((halves[word / 4] ^ 0x5555'5555U * flipped) >> word % 4 * 2 & each_byte * 3);
        }
    }

    /// Gives each code one more bit, from rows in which byte `b` has value `4w + b` at bit `w`.
    void append_bits(const std::uint32_t (&rows)[tile_rows]) {
        Words bits;
        __builtin_memcpy(&bits, rows, sizeof bits);
        LW_UNROLL
        for (std::uint32_t word = 0; word < 8; ++word) words[word] = words[word] << 1 | (bits >> word & each_byte);
    }

private:
    /// Rows four apart are loaded side by side, so that every shuffle stays within 128 bits, where AVX2's are cheap.
    static void transpose(const Word4 (&rows)[tile_rows], Words (&to)[4]) {
        using Four = std::uint32_t __attribute__((ext_vector_type(4)));
        Words apart[4];
        LW_UNROLL
        for (std::uint32_t i = 0; i < 4; ++i) {
            const auto* from = reinterpret_cast<const Four*>(rows) + i;
            apart[i] = __builtin_shufflevector(__builtin_shufflevector(from[0], from[4], 0, 1, 2, 3, 4, 5, 6, 7),
                                               __builtin_shufflevector(from[8], from[12], 0, 1, 2, 3, 4, 5, 6, 7), 0, 1,
                                               2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
        }
        Words pairs[4];
        LW_UNROLL
        for (std::uint32_t i = 0; i < 4; i += 2) {
            pairs[i] = __builtin_shufflevector(apart[i], apart[i + 1], 0, 16, 1, 17, 4, 20, 5, 21, 8, 24, 9, 25, 12, 28,
                                               13, 29);
            pairs[i + 1] = __builtin_shufflevector(apart[i], apart[i + 1], 2, 18, 3, 19, 6, 22, 7, 23, 10, 26, 11, 27,
                                                   14, 30, 15, 31);
        }
        LW_UNROLL
        for (std::size_t i = 0; i < 2; ++i) {
            to[2 * i] = __builtin_shufflevector(pairs[i], pairs[i + 2], 0, 1, 16, 17, 4, 5, 20, 21, 8, 9, 24, 25, 12,
                                                13, 28, 29);
            to[2 * i + 1] = __builtin_shufflevector(pairs[i], pairs[i + 2], 2, 3, 18, 19, 6, 7, 22, 23, 10, 11, 26, 27,
                                                    14, 15, 30, 31);
        }
    }
};

}  // namespace lanewise::llm
