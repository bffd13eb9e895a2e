#include "formats/half_float.hpp"
#include "llm/checkpoint/random_model.hpp"

#include <array>
#include <cstring>

namespace lanewise::llm {
namespace {

/// SplitMix64: several times faster than the standard engines, and the same everywhere, unlike their distributions.
class RandomBits {
public:
    /// Mixing the seed keeps the streams of related seeds apart.
    explicit RandomBits(std::uint64_t seed) : state_(seed) { state_ = next(); }

    std::uint64_t next() {
        std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
        return bits ^ bits >> 31;
    }

    /// A sum of four uniform numbers is close enough to normal.
    float next_weight() {
        constexpr float deviation_of_sum = 37837;
        const std::uint64_t bits = next();
        const auto sum =
            static_cast<int>((bits & 0xFFFF) + (bits >> 16 & 0xFFFF) + (bits >> 32 & 0xFFFF) + (bits >> 48));
        return static_cast<float>(sum - 2 * 0xFFFF) * (0.02F / deviation_of_sum);
    }

private:
    std::uint64_t state_;
};

template <class Encode>
void fill_floats(std::span<std::byte> bytes, RandomBits random, Encode encode) {
    constexpr std::size_t size = sizeof(encode(0.F));
    for (std::size_t at = 0; at + size <= bytes.size(); at += size) {
        const auto value = encode(random.next_weight());
        std::memcpy(&bytes[at], &value, size);
    }
}

/// Any bytes are valid in a quantised block, except for its scales.
void fill_bytes(std::span<std::byte> bytes, RandomBits random) {
    std::size_t at = 0;
    for (; at + 8 <= bytes.size(); at += 8) {
        const std::uint64_t bits = random.next();
        std::memcpy(&bytes[at], &bits, 8);
    }
    for (; at < bytes.size(); ++at) bytes[at] = static_cast<std::byte>(random.next());
}

/// Random bits at the place of each block's f16 scale pick one near `typical`. If `offset_ratio` is not 0 a second
/// scale follows, which is that many times the first, so that the values lie about zero.
void set_scales(std::span<std::byte> bytes, std::size_t block_bytes, std::size_t scale_offset, float typical,
                float offset_ratio) {
    std::array<std::array<std::uint16_t, 2>, 256> scales{};
    for (std::size_t index = 0; index < scales.size(); ++index) {
        const float size = typical * (0.5F + static_cast<float>(index) / scales.size());
        const float scale = index % 2 == 0 ? size : -size;
        scales[index] = {formats::half_from_float(scale), formats::half_from_float(scale * offset_ratio)};
    }
    for (std::size_t at = scale_offset; at + 2 <= bytes.size(); at += block_bytes) {
        std::memcpy(&bytes[at], &scales[std::to_integer<std::size_t>(bytes[at])], offset_ratio != 0 ? 4 : 2);
    }
}

std::uint16_t truncate_to_bfloat16(float value) {
    return static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(value) >> 16);
}

}  // namespace

void fill_random_blocks(formats::ElementType type, std::span<std::byte> blocks, std::uint64_t seed) {
    using enum formats::ElementType;
    const RandomBits random(seed);
    const std::size_t block_bytes = formats::layout_of(type).block_bytes;
    const auto fill = [&](std::size_t scale_offset, float typical, float offset_ratio = 0) {
        fill_bytes(blocks, random);
        set_scales(blocks, block_bytes, scale_offset, typical, offset_ratio);
    };
    switch (type) {
        case f32: return fill_floats(blocks, random, [](float value) { return value; });
        case f16: return fill_floats(blocks, random, formats::half_from_float);
        case bf16: return fill_floats(blocks, random, truncate_to_bfloat16);
        case q8_0: return fill(0, 2.6e-4F);
        case q4_0: return fill(0, 4e-3F);
        case q4_1: return fill(0, 4e-3F, -7);
        case q5_0: return fill(0, 2e-3F);
        case q5_1: return fill(0, 2e-3F, -15);
        case q2_k: return fill(80, 1.4e-3F, 1.5F);
        case q3_k: return fill(108, 4.4e-4F);
        case q4_k: return fill(0, 7.4e-5F, 7.5F);
        case q5_k: return fill(0, 3.6e-5F, 15.5F);
        case q6_k: return fill(208, 1.5e-5F);
        case iq4_nl: return fill(0, 2.8e-4F);
        case iq4_xs: return fill(0, 1.5e-5F);
        case mxfp4:
            fill_bytes(blocks, random);
            for (std::size_t at = 0; at < blocks.size(); at += block_bytes) {
                blocks[at] = static_cast<std::byte>(119 + std::to_integer<int>(blocks[at]) % 2);
            }
    }
}

}  // namespace lanewise::llm
