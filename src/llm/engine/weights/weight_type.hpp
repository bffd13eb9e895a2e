#pragma once
// The table of weight types.
//
// On the device a matrix is a run of tiles, each of `tile_rows` rows. A tile is a run of strips, from left to right.
// A strip holds one block of the file from each row, with like fields side by side, so that neighbouring threads
// take neighbouring rows and each loads 16 aligned bytes. A piece is what one thread takes at a time.

#include "formats/element_type.hpp"
#include "llm/engine/weights/floats.hpp"
#include "llm/engine/weights/large_blocks.hpp"
#include "llm/engine/weights/q4_0.hpp"
#include "llm/engine/weights/q6_k.hpp"
#include "llm/engine/weights/q8_0.hpp"
#include "llm/engine/weights/small_blocks.hpp"

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace lanewise::llm {

template <class W>
concept WeightType = requires(W::Strip& strip, const W::Piece& piece, W::Sum& sum, W::Input input, std::uint32_t n) {
    W::piece_values;                                            // Columns in a piece.
    W::strip_pieces;                                            // Pieces that a row has in a strip.
    W::file_bytes;                                              // What a row of a strip takes in a file.
    W::batch;                                                   // How many pieces a GPU thread asks for at once.
    W::pack(static_cast<const std::byte*>(nullptr), strip, n);  // On the host: one row of a strip, from the file.
    { W::load(strip, n, n) } -> std::same_as<typename W::Piece>;
    W::accumulate(sum, piece, input, n);  // Adds the product of a row's piece number `n` with the input.
    { W::total(sum) } -> std::same_as<float>;
    { W::value(strip, n, n) } -> std::same_as<float>;  // One weight, by its row and column in the strip.
};

template <WeightType W>
inline constexpr std::uint32_t strip_columns = W::piece_values * W::strip_pieces;

/// Calls `visitor.operator()<W>()` for the weight type that holds `type`.
template <class Visitor>
decltype(auto) with_weight_type(formats::ElementType type, const Visitor& visitor) {
    switch (type) {
        case F32::type: return visitor.template operator()<F32>();
        case F16::type: return visitor.template operator()<F16>();
        case BF16::type: return visitor.template operator()<BF16>();
        case Q8_0::type: return visitor.template operator()<Q8_0>();
        case Q4_0::type: return visitor.template operator()<Q4_0>();
        case Q6_K::type: return visitor.template operator()<Q6_K>();
        case descriptions::Q4_1::type: return visitor.template operator()<ScaledCodes<descriptions::Q4_1>>();
        case descriptions::Q5_0::type: return visitor.template operator()<ScaledCodes<descriptions::Q5_0>>();
        case descriptions::Q5_1::type: return visitor.template operator()<ScaledCodes<descriptions::Q5_1>>();
        case descriptions::Q2_K::type: return visitor.template operator()<ScaledCodes<descriptions::Q2_K>>();
        case descriptions::Q3_K::type: return visitor.template operator()<ScaledCodes<descriptions::Q3_K>>();
        case descriptions::Q4_K::type: return visitor.template operator()<ScaledCodes<descriptions::Q4_K>>();
        case descriptions::Q5_K::type: return visitor.template operator()<ScaledCodes<descriptions::Q5_K>>();
        case descriptions::IQ4_NL::type: return visitor.template operator()<ScaledCodes<descriptions::IQ4_NL>>();
        case descriptions::IQ4_XS::type: return visitor.template operator()<ScaledCodes<descriptions::IQ4_XS>>();
        case descriptions::MXFP4::type: return visitor.template operator()<ScaledCodes<descriptions::MXFP4>>();
    }
    std::unreachable();
}

}  // namespace lanewise::llm
