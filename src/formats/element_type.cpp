#include "formats/element_type.hpp"

#include "formats/blocks.hpp"

#include <array>

namespace lanewise::formats {
namespace {

struct F32 {
    static constexpr ElementLayout layout{"F32", 1, 4};
    static float value(const std::byte* at) { return load<float>(at); }
};

struct F16 {
    static constexpr ElementLayout layout{"F16", 1, 2};
    static float value(const std::byte* at) { return blocks::half_at(at); }
};

struct Bf16 {
    static constexpr ElementLayout layout{"BF16", 1, 2};
    static float value(const std::byte* at) {
        return std::bit_cast<float>(std::uint32_t{load<std::uint16_t>(at)} << 16);
    }
};

template <class Block>
void decode_block(const std::byte* block, float* values) {
    if constexpr (Block::layout.block_values == 1) {
        *values = Block::value(block);
    } else {
        for (std::size_t run = 0; run < Block::layout.block_values / blocks::run_values; ++run) {
            const auto codes = std::bit_cast<std::array<std::uint8_t, blocks::run_values>>(Block::codes(block, run));
            for (std::size_t half = 0; half < 2; ++half) {
                const blocks::Line line = Block::line(block, 2 * run + half);
                for (std::size_t index = 16 * half; index < 16 * half + 16; ++index) {
                    *values++ = line.scale * static_cast<float>(Block::level(codes[index])) + line.offset;
                }
            }
        }
    }
}

struct Codec {
    ElementLayout layout;
    void (*decode)(std::span<const std::byte>, std::span<float>);
};

template <class Block>
constexpr Codec codec{Block::layout, [](std::span<const std::byte> blocks, std::span<float> values) {
                          constexpr ElementLayout layout = Block::layout;
                          for (std::size_t index = 0; index < blocks.size() / layout.block_bytes; ++index) {
                              decode_block<Block>(&blocks[index * layout.block_bytes],
                                                  &values[index * layout.block_values]);
                          }
                      }};

/// In the order of ElementType.
constexpr std::array<Codec, element_type_count> codecs{
    codec<F32>,          codec<F16>,          codec<Bf16>,         codec<blocks::Q8_0>,   codec<blocks::Q4_0>,
    codec<blocks::Q4_1>, codec<blocks::Q5_0>, codec<blocks::Q5_1>, codec<blocks::Q2_K>,   codec<blocks::Q3_K>,
    codec<blocks::Q4_K>, codec<blocks::Q5_K>, codec<blocks::Q6_K>, codec<blocks::IQ4_NL>, codec<blocks::IQ4_XS>,
    codec<blocks::MXFP4>};

}  // namespace

const ElementLayout& layout_of(ElementType type) { return codecs[static_cast<std::size_t>(type)].layout; }

std::string element_type_names() {
    std::string names;
    for (const Codec& each : codecs) names.append(names.empty() ? "" : ", ").append(each.layout.name);
    return names;
}

void decode(ElementType type, std::span<const std::byte> blocks, std::span<float> values) {
    codecs[static_cast<std::size_t>(type)].decode(blocks, values);
}

}  // namespace lanewise::formats
