#pragma once

#include "formats/element_type.hpp"
#include "llm/engine/weights/quantised.hpp"

#include <cstddef>
#include <cstring>

namespace lanewise::llm {

/// 32 four-bit values under one scale. Byte `i` holds values `i` and `i + 16`, in two's complement once packed.
struct Q4_0 : QuantisedWeights<Q4_0> {
    static constexpr formats::ElementType type = formats::ElementType::q4_0;
    static constexpr std::uint32_t strip_pieces = 1;
    static constexpr std::uint32_t file_bytes = 18;
    static constexpr std::uint32_t batch = 3;
    static constexpr std::uint32_t code_bits = 4;

    struct Piece {
        Word4 quants;
        half scale;
    };
    struct Strip {
        Word4 quants[tile_rows];
        half scales[tile_rows];
    };

    static void pack(const std::byte* file, Strip& strip, std::uint32_t row) {
        std::memcpy(&strip.scales[row], file, 2);
        std::memcpy(&strip.quants[row], file + 2, 16);
        for (std::uint32_t& word : strip.quants[row]) word ^= 0x8888'8888U;  // The file stores each value plus 8.
    }

    template <Residence R = Residence::buffer>
    static Piece load(const Strip& strip, std::uint32_t /*piece*/, std::uint32_t row) {
        return {load_weights<R>(strip.quants[row]), load_weights<R>(strip.scales[row])};
    }

    static Unpacked unpack(const Piece& piece) {
        return {nibbles(piece.quants, 0), nibbles(piece.quants, 1), piece.scale * (1.F / 16)};
    }

    static void tile_codes(const Strip& strip, std::uint32_t /*piece*/, TileCodes& to) {
        to.set_nibbles(strip.quants, 8);
    }
};

}  // namespace lanewise::llm
