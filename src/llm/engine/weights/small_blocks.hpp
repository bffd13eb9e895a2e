#pragma once
// The weight types with blocks of 32 values, besides Q4_0 and Q8_0.

#include "llm/engine/weights/scaled_codes.hpp"

namespace lanewise::llm::descriptions {

struct ScaleAndOffset : Description {
    using Scales = Vec<half, 2>;
    static constexpr bool has_offsets = true;
    static void scale(Scales scales, Nothing /*factors*/, Unpacked& to) {
        to.scale = scales[0];
        to.offsets = {scales[1], scales[1]};
    }
};

struct Q4_1 : ScaleAndOffset {
    static constexpr auto type = formats::ElementType::q4_1;
    using Block = formats::blocks::Q4_1;
    using Codes = EvenCodes<4>;
};

struct Q5_0 : Description {
    static constexpr auto type = formats::ElementType::q5_0;
    using Block = formats::blocks::Q5_0;
    using Codes = EvenCodes<5>;
};

struct Q5_1 : ScaleAndOffset {
    static constexpr auto type = formats::ElementType::q5_1;
    using Block = formats::blocks::Q5_1;
    using Codes = EvenCodes<5>;
};

struct IQ4_NL : Description {
    static constexpr auto type = formats::ElementType::iq4_nl;
    using Block = formats::blocks::IQ4_NL;
    using Codes = TableCodes<Block::levels>;
};

struct MXFP4 : Description {
    static constexpr auto type = formats::ElementType::mxfp4;
    using Block = formats::blocks::MXFP4;
    using Codes = TableCodes<Block::levels>;
    using Scales = std::uint8_t;
    static void scale(Scales exponent, Nothing /*factors*/, Unpacked& to) { to.scale = Block::scale(exponent); }
};

}  // namespace lanewise::llm::descriptions
