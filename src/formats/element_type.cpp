#include "formats/element_type.hpp"

#include "formats/byte_reader.hpp"
#include "formats/half_float.hpp"

#include <array>

namespace lanewise::formats {
namespace {

float load_half(const std::byte* at) { return float_from_half(load<std::uint16_t>(at)); }
int unsigned_byte(const std::byte* at) { return std::to_integer<int>(*at); }
float signed_byte(const std::byte* at) { return load<std::int8_t>(at); }

struct F32 {
    static constexpr ElementLayout layout{"F32", 1, 4};
    static void decode(const std::byte* block, float* values) { *values = load<float>(block); }
};

struct F16 {
    static constexpr ElementLayout layout{"F16", 1, 2};
    static void decode(const std::byte* block, float* values) { *values = load_half(block); }
};

struct Bf16 {
    static constexpr ElementLayout layout{"BF16", 1, 2};
    static void decode(const std::byte* block, float* values) {
        *values = std::bit_cast<float>(std::uint32_t{load<std::uint16_t>(block)} << 16);
    }
};

/// An f16 scale, then 32 signed bytes.
struct Q8 {
    static constexpr ElementLayout layout{"Q8_0", 32, 34};
    static void decode(const std::byte* block, float* values) {
        const float scale = load_half(block);
        for (int index = 0; index < 32; ++index) values[index] = scale * signed_byte(block + 2 + index);
    }
};

/// An f16 scale, then 16 bytes: values 0 to 15 in the low nibbles and 16 to 31 in the high ones, each plus 8.
struct Q4 {
    static constexpr ElementLayout layout{"Q4_0", 32, 18};
    static void decode(const std::byte* block, float* values) {
        const float scale = load_half(block);
        for (int index = 0; index < 16; ++index) {
            const int pair = unsigned_byte(block + 2 + index);
            values[index] = scale * static_cast<float>((pair & 15) - 8);
            values[index + 16] = scale * static_cast<float>((pair >> 4) - 8);
        }
    }
};

/// 128 bytes of low nibbles, 64 of high bit pairs, a signed byte of scale for every 16 values, and an f16 scale.
/// Each half of the block is four runs of 32 values that share bytes. Values are stored plus 32.
struct Q6 {
    static constexpr ElementLayout layout{"Q6_K", 256, 210};
    static void decode(const std::byte* block, float* values) {
        const float scale = load_half(block + 208);
        for (int index = 0; index < 256; ++index) {
            const int half = index / 128;
            const int run = index / 32 % 4;
            const int low = unsigned_byte(block + half * 64 + index % 64) >> (run / 2 * 4) & 15;
            const int high = unsigned_byte(block + 128 + half * 32 + index % 32) >> (run * 2) & 3;
            values[index] = scale * signed_byte(block + 192 + index / 16) * static_cast<float>((high << 4 | low) - 32);
        }
    }
};

struct Codec {
    ElementLayout layout;
    void (*decode)(std::span<const std::byte>, std::span<float>);
};

template <class Block>
constexpr Codec codec{Block::layout, [](std::span<const std::byte> blocks, std::span<float> values) {
                          constexpr ElementLayout layout = Block::layout;
                          for (std::size_t index = 0; index < blocks.size() / layout.block_bytes; ++index) {
                              Block::decode(&blocks[index * layout.block_bytes], &values[index * layout.block_values]);
                          }
                      }};

/// In the order of ElementType.
constexpr std::array codecs{codec<F32>, codec<F16>, codec<Bf16>, codec<Q8>, codec<Q4>, codec<Q6>};

}  // namespace

const ElementLayout& layout_of(ElementType type) { return codecs[static_cast<std::size_t>(type)].layout; }

void decode(ElementType type, std::span<const std::byte> blocks, std::span<float> values) {
    codecs[static_cast<std::size_t>(type)].decode(blocks, values);
}

}  // namespace lanewise::formats
