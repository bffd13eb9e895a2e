#pragma once
// The ways in which 32 codes are stored on the device, so that few instructions turn them into signed bytes.

#include "formats/blocks.hpp"
#include "llm/engine/kernels/byte_lanes.hpp"
#include "llm/engine/weights/quantised.hpp"

#include <bit>
#include <cstdint>
#include <type_traits>

namespace lanewise::llm {

/// In place of a field that a weight type lacks.
struct Nothing {};

/// Codes of 2 to 5 bits that count evenly. Each comes out in two's complement at the top of its byte.
template <std::uint32_t Bits>
struct EvenCodes {
    /// Four bits: byte `i` has those of values `i` and `i + 16`. Two: byte `b` of each word has value `4w + b` at
    /// bit `2w`.
    using Uppers = std::conditional_t<(Bits >= 4), Word4, Word2>;
    /// The odd bit: byte `b` has that of value `4w + b` at bit `w`.
    using Lowers = std::conditional_t<Bits % 2 == 1, std::uint32_t, Nothing>;
    static constexpr std::uint32_t bits = Bits;
    static constexpr std::uint32_t middle = 1U << (Bits - 1);  ///< The code that comes out as 0.
    static constexpr float unit = 1.F / (256 >> Bits);         ///< What a byte's 1 stands for.

    static void pack(const formats::blocks::Codes& codes, Uppers& uppers, Lowers& lowers) {
        uppers = {};
        lowers = {};
        for (std::uint32_t word = 0; word < codes.size(); ++word) {
            const std::uint32_t centred = codes[word] ^ each_byte * middle;
            if constexpr (Bits % 2 == 1) lowers |= (centred & each_byte) << word;
            if constexpr (Bits >= 4) {
                uppers[word % 4] |= (centred >> Bits % 2 & each_byte * 15) << word / 4 * 4;
            } else {
                uppers[word / 4] |= (centred >> Bits % 2 & each_byte * 3) << word % 4 * 2;
            }
        }
    }

    static void unpack(Uppers uppers, Lowers lowers, Unpacked& to) {
        to.low = half_of(uppers, lowers, 0);
        to.high = half_of(uppers, lowers, 1);
    }

    /// Without the odd bit.
    static void tile_codes(const Uppers (&rows)[tile_rows], TileCodes& to) {
        if constexpr (Bits >= 4) {
            to.set_nibbles(rows, 8);
        } else {
            to = {};
            to.append_pairs(rows, 2);
        }
    }

private:
    static constexpr std::uint32_t each_byte = formats::blocks::each_byte;

    static Word4 half_of(Uppers uppers, Lowers lowers, std::uint32_t half) {
        Word4 bytes;
        if constexpr (Bits >= 4) bytes = nibbles(uppers, half);
        LW_UNROLL
        for (std::uint32_t word = 0; word < 4; ++word) {
            if constexpr (Bits < 4) bytes[word] = uppers[half] << (6 - 2 * word) & each_byte * 0xC0;
            if constexpr (Bits % 2 == 1) {
                constexpr std::uint32_t to = 8 - Bits;
                const std::uint32_t from = 4 * half + word;
                bytes[word] |= (from < to ? lowers << (to - from) : lowers >> (from - to)) & each_byte << to;
            }
        }
        return bytes;
    }
};

/// Codes of 4 bits that each name a level in a table. Byte `i` has those of values `i` and `i + 16`.
template <formats::blocks::Levels Levels>
struct TableCodes {
    using Uppers = Word4;
    using Lowers = Nothing;
    static constexpr std::uint32_t bits = 8;
    static constexpr float unit = 1;

    static void pack(const formats::blocks::Codes& codes, Uppers& uppers, Lowers& /*lowers*/) {
        for (std::uint32_t word = 0; word < 4; ++word) uppers[word] = codes[word] | codes[word + 4] << 4;
    }

    static void unpack(Uppers uppers, Lowers /*lowers*/, Unpacked& to) {
        LW_UNROLL
        for (std::uint32_t word = 0; word < 4; ++word) {
            const std::uint32_t first = look_up(uppers[word]);
            const std::uint32_t second = look_up(uppers[word] >> 16);
            to.low[word] = select_bytes(first, second, 0x6420);
            to.high[word] = select_bytes(first, second, 0x7531);
        }
    }

    static void tile_codes(const Uppers (&rows)[tile_rows], TileCodes& to) {
        constexpr auto levels = std::bit_cast<std::array<std::uint32_t, 4>>(Levels);
        cpu::Words table;
        LW_UNROLL
        for (std::uint32_t row = 0; row < tile_rows; ++row) table[row] = levels[row % 4] ^ 0x8080'8080U;
        to.set_nibbles(rows, 0);
        LW_UNROLL
        for (cpu::Words& word : to.words) cpu::apply<cpu::ByteOperation::look_up>(table, word, word);
    }

private:
    /// The levels of the lowest four nibbles.
    static std::uint32_t look_up(std::uint32_t codes) {
        constexpr auto table = std::bit_cast<std::array<std::uint32_t, 4>>(Levels);
        const std::uint32_t below_eight = select_bytes(table[0], table[1], codes & 0x7777);
        const std::uint32_t from_eight = select_bytes(table[2], table[3], codes & 0x7777);
        return select_bytes(below_eight, from_eight, 0x3210 | (codes >> 1 & 0x4444));
    }
};

}  // namespace lanewise::llm
