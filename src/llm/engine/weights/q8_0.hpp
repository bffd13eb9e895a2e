#pragma once

#include "formats/element_type.hpp"
#include "llm/engine/weights/quantised.hpp"

#include <cstddef>
#include <cstring>

namespace lanewise::llm {

/// 32 signed bytes under one scale.
struct Q8_0 : QuantisedWeights {
    static constexpr formats::ElementType type = formats::ElementType::q8_0;
    static constexpr std::uint32_t strip_pieces = 1;
    static constexpr std::uint32_t file_bytes = 34;
    static constexpr std::uint32_t batch = 2;

    struct Piece {
        Word4 low, high;
        half scale;
    };
    struct Strip {
        Word4 quants[2][tile_rows];
        half scales[tile_rows];
    };

    static void pack(const std::byte* file, Strip& strip, std::uint32_t row) {
        std::memcpy(&strip.scales[row], file, 2);
        std::memcpy(&strip.quants[0][row], file + 2, 16);
        std::memcpy(&strip.quants[1][row], file + 18, 16);
    }

    static Piece load(const Strip& strip, std::uint32_t /*piece*/, std::uint32_t row) {
        return {load_once(strip.quants[0][row]), load_once(strip.quants[1][row]), load_once(strip.scales[row])};
    }

    static void accumulate(Sum& sum, const Piece& piece, Input input, std::uint32_t index) {
        sum += piece.scale * input.dot(index, piece.low, piece.high);
    }

    static float value(const Strip& strip, std::uint32_t row, std::uint32_t column) {
        return strip.scales[row] * signed_byte(strip.quants[column / 16][row], column % 16);
    }
};

}  // namespace lanewise::llm
