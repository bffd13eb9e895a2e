#pragma once
// The CPU's product for the weight types of under 8 bits: in integers, with a lane for each row of a tile.

#include "llm/engine/kernels/byte_lanes.hpp"
#include "llm/engine/weights/weight_type.hpp"

namespace lanewise::llm::cpu {

using Column = RowLanes<float>;

/// `tile_codes` gives each value as `code_bits` unsigned bits: the top ones of its byte in Unpacked, plus their middle.
template <class W>
concept HasTileCodes = requires(const W::Strip& strip, TileCodes& codes) {
    W::tile_codes(strip, 0, codes);
    W::code_bits;
};

/// A weight is `scale * code + offset`, with its half's scale and offset.
template <HasTileCodes W>
struct TilePiece {
    TileCodes codes;
    Column scales[2], offsets[2];

    TilePiece(const W::Strip* tile, std::uint32_t index) {
        const typename W::Strip& strip = tile[index / W::strip_pieces];
        W::tile_codes(strip, index % W::strip_pieces, codes);
        alignas(Column) float fields[4][tile_rows];
        LW_UNROLL
        for (std::uint32_t row = 0; row < tile_rows; ++row) {
            const Unpacked own = W::unpack(W::load(strip, index % W::strip_pieces, row));
            LW_UNROLL
            for (std::uint32_t half = 0; half < 2; ++half) {
                const float of_byte = own.scale * own.factors[half];
                fields[half][row] = of_byte * (256 >> W::code_bits);
                fields[2 + half][row] = own.offsets[half] - 128 * of_byte;
            }
        }
        __builtin_memcpy(scales, fields[0], sizeof scales);
        __builtin_memcpy(offsets, fields[2], sizeof offsets);
    }

    /// Adds the product of one half of piece `index` with the input.
    void accumulate(Column& sum, std::uint32_t half, W::Input input, std::size_t index) const {
        const Word4& block = input.blocks[2 * index + half];
        RowLanes<std::int32_t> dot = 0;
        if constexpr (W::code_bits == 8) {
            add_dot<4>(dot, half, block, 0, 1);
            add_dot<4>(dot, half, block, 4, 16);
        } else {
            add_dot<W::code_bits>(dot, half, block, 0, 1);
        }
        sum += scales[half] * (__builtin_convertvector(dot, Column) * input.scales[index][half]);
        sum += offsets[half] * input.sums[index][half];
    }

private:
    /// Of `Bits` bits of each code, from bit `first`. Products are added in 16 bits for as long as they must fit.
    template <std::uint32_t Bits>
    void add_dot(RowLanes<std::int32_t>& dot, std::uint32_t half, const Word4& block, std::uint32_t first,
                 std::uint32_t weight) const {
        constexpr std::uint32_t run = Bits <= 5 ? 4 : 2;
        Packed<std::int16_t> shorts = 0;
        LW_UNROLL
        for (std::uint32_t word = 0; word < 4; ++word) {
            Words own = codes.words[4 * half + word];
            if (Bits != W::code_bits) own = own >> first & TileCodes::each_byte * ((1U << Bits) - 1);
            apply<ByteOperation::multiply_bytes>(own, Words(block[word]), own);
            shorts += Packed<std::int16_t>(own);
            if (word % run != run - 1) continue;
            apply<ByteOperation::multiply_shorts>(Words(shorts), Words(weight * 0x1'0001), own);
            dot += RowLanes<std::int32_t>(own);
            shorts = 0;
        }
    }
};

}  // namespace lanewise::llm::cpu
