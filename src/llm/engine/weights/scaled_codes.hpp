#pragma once
// A weight type made from a description of its codes and scales. The description `D` has:
//
//   type, Block     the element type, and its layout in a file
//   Codes           one of codes.hpp
//   Scales          what a block has once, found at `scales_at` in the file
//   Factors         what each piece has, or Nothing; `factors(block, piece)` reads it from the file
//   has_offsets     whether a code of 0 stands for an offset, and not for the most negative level
//   scale(scales, factors, unpacked)   fills in the scale, factors and offsets as the file defines them

#include "llm/engine/weights/codes.hpp"

#include <cstddef>

namespace lanewise::llm {

/// One field of each of a strip's pieces.
template <class T, std::uint32_t Pieces>
struct Plane {
    T fields[Pieces][tile_rows];

    void set(std::uint32_t piece, std::uint32_t row, T field) { fields[piece][row] = field; }
    template <Residence R>
    [[nodiscard]] T load(std::uint32_t piece, std::uint32_t row) const {
        return load_weights<R>(fields[piece][row]);
    }
};

template <std::uint32_t Pieces>
struct Plane<Nothing, Pieces> {
    void set(std::uint32_t /*piece*/, std::uint32_t /*row*/, Nothing /*field*/) {}
    template <Residence R>
    [[nodiscard]] Nothing load(std::uint32_t /*piece*/, std::uint32_t /*row*/) const {
        return {};
    }
};

/// What most descriptions leave as it is.
struct Description {
    using Scales = half;
    using Factors = Nothing;
    static constexpr std::size_t scales_at = 0;
    static constexpr bool has_offsets = false;
    static Nothing factors(const std::byte* /*block*/, std::uint32_t /*piece*/) { return {}; }
    static void scale(half scale, Nothing /*factors*/, Unpacked& to) { to.scale = scale; }
};

template <class D>
struct ScaledCodes : QuantisedWeights<ScaledCodes<D>, D::has_offsets> {
    using Codes = D::Codes;
    static constexpr formats::ElementType type = D::type;
    static constexpr std::uint32_t strip_pieces = D::Block::layout.block_values / formats::blocks::run_values;
    static constexpr std::uint32_t file_bytes = D::Block::layout.block_bytes;
    static constexpr std::uint32_t batch = 2;
    static constexpr std::uint32_t code_bits = Codes::bits;

    struct Piece {
        Codes::Uppers uppers;
        Codes::Lowers lowers;
        D::Scales scales;
        D::Factors factors;
    };
    struct alignas(16) Strip {
        Plane<typename Codes::Uppers, strip_pieces> uppers;
        [[no_unique_address]] Plane<typename Codes::Lowers, strip_pieces> lowers;
        Plane<typename D::Scales, 1> scales;
        [[no_unique_address]] Plane<typename D::Factors, strip_pieces> factors;
    };

    static void pack(const std::byte* file, Strip& strip, std::uint32_t row) {
        strip.scales.set(0, row, formats::load<typename D::Scales>(file + D::scales_at));
        for (std::uint32_t index = 0; index < strip_pieces; ++index) {
            Piece piece;
            Codes::pack(D::Block::codes(file, index), piece.uppers, piece.lowers);
            strip.uppers.set(index, row, piece.uppers);
            strip.lowers.set(index, row, piece.lowers);
            strip.factors.set(index, row, D::factors(file, index));
        }
    }

    template <Residence R = Residence::buffer>
    static Piece load(const Strip& strip, std::uint32_t piece, std::uint32_t row) {
        return {strip.uppers.template load<R>(piece, row), strip.lowers.template load<R>(piece, row),
                strip.scales.template load<R>(0, row), strip.factors.template load<R>(piece, row)};
    }

    static Unpacked unpack(const Piece& piece) {
        Unpacked own;
        Codes::unpack(piece.uppers, piece.lowers, own);
        D::scale(piece.scales, piece.factors, own);
        if constexpr (D::has_offsets) {
            own.offsets[0] += own.scale * own.factors[0] * Codes::middle;
            own.offsets[1] += own.scale * own.factors[1] * Codes::middle;
        }
        own.scale *= Codes::unit;
        return own;
    }

    static void tile_codes(const Strip& strip, std::uint32_t piece, TileCodes& to) {
        Codes::tile_codes(strip.uppers.fields[piece], to);
        if constexpr (code_bits % 2 == 1) to.append_bits(strip.lowers.fields[piece]);
    }
};

}  // namespace lanewise::llm
