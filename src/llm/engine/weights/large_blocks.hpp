#pragma once
// The weight types with blocks of 256 values, besides Q6_K. A factor of 6 bits takes a whole byte on the device, so
// that a thread loads only its own.

#include "llm/engine/weights/scaled_codes.hpp"

namespace lanewise::llm::descriptions {

struct Q2_K : Description {
    static constexpr auto type = formats::ElementType::q2_k;
    using Block = formats::blocks::Q2_K;
    using Codes = EvenCodes<2>;
    using Scales = Vec<half, 2>;
    using Factors = std::uint16_t;  ///< For each half, a nibble for either scale.
    static constexpr std::size_t scales_at = 80;
    static constexpr bool has_offsets = true;

    static Factors factors(const std::byte* block, std::size_t piece) {
        return formats::load<Factors>(block + 2 * piece);
    }
    static void scale(Scales scales, std::uint32_t factors, Unpacked& to) {
        const auto nibble = [=](std::uint32_t index) { return static_cast<float>(factors >> 4 * index & 15); };
        to.scale = scales[0];
        to.factors = {nibble(0), nibble(2)};
        to.offsets = {-scales[1] * nibble(1), -scales[1] * nibble(3)};
    }
};

struct Q3_K : Description {
    static constexpr auto type = formats::ElementType::q3_k;
    using Block = formats::blocks::Q3_K;
    using Codes = EvenCodes<3>;
    using Factors = std::uint16_t;  ///< A signed byte for each half.
    static constexpr std::size_t scales_at = 108;

    static Factors factors(const std::byte* block, std::size_t piece) {
        return static_cast<Factors>((Block::factor(block, 2 * piece) & 255) | Block::factor(block, 2 * piece + 1) << 8);
    }
    static void scale(half scale, Factors factors, Unpacked& to) {
        to.scale = scale;
        to.factors = {signed_byte(factors), signed_byte(factors >> 8U)};
    }
};

struct Q4_K : Description {
    static constexpr auto type = formats::ElementType::q4_k;
    using Block = formats::blocks::Q4_K;
    using Codes = EvenCodes<4>;
    using Scales = Vec<half, 2>;
    using Factors = std::uint16_t;  ///< A byte for either scale.
    static constexpr bool has_offsets = true;

    static Factors factors(const std::byte* block, std::size_t piece) {
        return static_cast<Factors>(Block::factor(block, piece, 0) | Block::factor(block, piece, 1) << 8);
    }
    static void scale(Scales scales, std::uint32_t factors, Unpacked& to) {
        const float offset = -scales[1] * static_cast<float>(factors >> 8);
        to.scale = scales[0] * static_cast<float>(factors & 255);
        to.offsets = {offset, offset};
    }
};

struct Q5_K : Q4_K {
    static constexpr auto type = formats::ElementType::q5_k;
    using Block = formats::blocks::Q5_K;
    using Codes = EvenCodes<5>;
};

struct IQ4_XS : Description {
    static constexpr auto type = formats::ElementType::iq4_xs;
    using Block = formats::blocks::IQ4_XS;
    using Codes = TableCodes<Block::levels>;
    using Factors = std::uint8_t;  ///< Signed.

    static Factors factors(const std::byte* block, std::size_t piece) {
        return static_cast<Factors>(Block::factor(block, piece));
    }
    static void scale(half scale, Factors factor, Unpacked& to) { to.scale = scale * signed_byte(factor); }
};

}  // namespace lanewise::llm::descriptions
