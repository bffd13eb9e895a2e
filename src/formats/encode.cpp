// Q8_0, Q4_0 and Q5_0 take their scale from the largest value, as the types define. The K types search for theirs.

#include "formats/encode.hpp"

#include "formats/blocks.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

namespace lanewise::formats {
namespace {

using blocks::Line;
using Values = std::span<const float>;

constexpr float largest_half = 65504;

/// Fills a block that starts as zeros.
class BlockWriter {
public:
    explicit BlockWriter(std::byte* block) : block_(block) {}

    [[nodiscard]] bool fits() const { return fits_; }

    void add_bits(std::size_t at, int bits, std::size_t shift = 0) {
        block_[at] |= static_cast<std::byte>(bits << shift);
    }

    /// Returns the value as it was stored.
    float set_half(std::size_t at, float value) {
        fits_ = fits_ && std::abs(value) <= largest_half;
        const std::uint16_t bits = fits_ ? half_from_float(value) : 0;
        std::memcpy(block_ + at, &bits, sizeof bits);
        return float_from_half(bits);
    }

private:
    std::byte* block_;
    bool fits_ = true;
};

/// Zero where the reciprocal would overflow.
float inverse(float x) { return std::abs(x) >= std::numeric_limits<float>::min() ? 1 / x : 0; }

float extreme(Values values) {
    return std::ranges::max(values, {}, [](float x) { return std::abs(x); });
}

/// The integer from `least` to `most` that is nearest to `x`.
float nearest(float x, float least, float most) {
    constexpr float no_fraction = 0x1.8p23F;
    return std::min(std::max(x, least), most) + no_fraction - no_fraction;
}

void encode_q8_0(Values values, BlockWriter& block) {
    const float scale = std::abs(extreme(values)) / 127;
    block.set_half(0, scale);
    for (std::size_t i = 0; i < 32; ++i)
        block.add_bits(2 + i, static_cast<int>(std::round(values[i] * inverse(scale))));
}

/// Q4_0 or Q5_0. The value of largest magnitude gets the most negative level.
template <int Bits>
void encode_symmetric(Values values, BlockWriter& block) {
    constexpr int zero = 1 << (Bits - 1);
    const float scale = extreme(values) / -zero;
    block.set_half(0, scale);
    for (std::size_t i = 0; i < 32; ++i) {
        const int code = std::min(static_cast<int>(values[i] * inverse(scale) + (zero + 0.5F)), 2 * zero - 1);
        block.add_bits((Bits == 4 ? 2 : 6) + i % 16, code & 15, i / 16 * 4);
        if (Bits == 5) block.add_bits(2 + i / 8, code >> 4, i % 8);
    }
}

/// Values that share a line. An error in a large one counts for more.
template <std::size_t Count>
class Fit {
public:
    Fit(Values values, float least, float most) : least_(least), most_(most) {
        float squares = 0;
        for (const float x : values) squares += x * x;
        // Scaled so that the weights are near 1, whatever the values' size.
        const float unit = inverse(std::sqrt(squares / Count));
        for (std::size_t i = 0; i < Count; ++i) {
            values_[i] = values[i];
            weights_[i] = 1 + std::abs(values[i]) * unit;
        }
    }

    [[nodiscard]] float level(std::size_t i, float offset, float step) const {
        return nearest((values_[i] - offset) * step, least_, most_);
    }

    [[nodiscard]] float error(Line line) const {
        const float step = inverse(line.scale);
        return sum([&](std::size_t i) {
            const float miss = line.scale * level(i, line.offset, step) + line.offset - values_[i];
            return miss * miss;
        });
    }

    /// The least-squares line for the levels that `line` gives. Its offset is zero or, if it may have one, negative.
    [[nodiscard]] Line refined(Line line, bool has_offset) const {
        std::array<float, Count> levels;
        const float step = inverse(line.scale);
        for (std::size_t i = 0; i < Count; ++i) levels[i] = level(i, line.offset, step);
        const float ll = sum([&](std::size_t i) { return levels[i] * levels[i]; });
        const float lx = sum([&](std::size_t i) { return levels[i] * values_[i]; });
        if (has_offset) {
            const float n = sum([](std::size_t) { return 1.F; });
            const float l = sum([&](std::size_t i) { return levels[i]; });
            const float x = sum([&](std::size_t i) { return values_[i]; });
            const float share = inverse(n * ll - l * l);
            const Line free{(n * lx - l * x) * share, (ll * x - l * lx) * share};
            if (free.offset < 0) return free;
        }
        return {lx * inverse(ll), 0};
    }

    /// The best refinement of lines from `offset` that take about `steps` levels to rise by `span`.
    [[nodiscard]] Line search(float offset, float span, float steps, bool has_offset) const {
        Line best{span / steps, offset};
        float least_error = error(best);
        for (int trial = -6; trial <= 6; ++trial) {
            const Line line = refined({span / (steps + static_cast<float>(trial) / 6), offset}, has_offset);
            if (const float own = error(line); own < least_error) std::tie(best, least_error) = std::pair(line, own);
        }
        return best;
    }

private:
    /// Weighted, and in an order that the compiler can vectorise.
    template <class Term>
    [[nodiscard]] float sum(Term term) const {
        std::array<float, 4> parts{};
        for (std::size_t first = 0; first < Count; first += 4) {
            for (std::size_t i = 0; i < 4; ++i) parts[i] += weights_[first + i] * term(first + i);
        }
        return (parts[0] + parts[2]) + (parts[1] + parts[3]);
    }

    std::array<float, Count> values_, weights_;
    float least_, most_;
};

/// Of the whole numbers on either side of two real factors, the pair whose line fits best.
std::pair<int, int> round_factors(const Fit<32>& fit, Line ideal, float scale, float offset_scale) {
    const auto below = [](float x) { return static_cast<int>(std::clamp(x, 0.F, 62.F)); };
    std::pair<int, int> best;
    float least_error = std::numeric_limits<float>::infinity();
    for (int corner = 0; corner < 4; ++corner) {
        const int a = below(ideal.scale * inverse(scale)) + corner % 2;
        const int b = below(-ideal.offset * inverse(offset_scale)) + corner / 2;
        const float error = fit.error({scale * static_cast<float>(a), -offset_scale * static_cast<float>(b)});
        if (error < least_error) std::tie(best, least_error) = std::pair(std::pair(a, b), error);
    }
    return best;
}

void encode_q4_k(Values values, BlockWriter& block) {
    const auto fit_of = [&](std::size_t run) { return Fit<32>(values.subspan(32 * run, 32), 0, 15); };
    std::array<Line, 8> lines{};
    Line largest{0, 0};
    for (std::size_t run = 0; run < 8; ++run) {
        const auto [least, most] = std::ranges::minmax(values.subspan(32 * run, 32));
        lines[run] = fit_of(run).search(std::min(least, 0.F), most - std::min(least, 0.F), 15, true);
        largest = {std::max(largest.scale, lines[run].scale), std::max(largest.offset, -lines[run].offset)};
    }
    const float scale = block.set_half(0, largest.scale / 63);
    const float offset_scale = block.set_half(2, largest.offset / 63);
    for (std::size_t run = 0; run < 8; ++run) {
        const Fit<32> fit = fit_of(run);
        const auto [a, b] = round_factors(fit, lines[run], scale, offset_scale);
        for (std::size_t which = 0; which < 2; ++which) {
            const int factor = which == 0 ? a : b;
            block.add_bits(4 + which * 4 + run % 4, run < 4 ? factor : factor >> 4 << 6);
            if (run >= 4) block.add_bits(8 + run, factor & 15, which * 4);
        }
        const float step = inverse(scale * static_cast<float>(a));
        for (std::size_t i = 0; i < 32; ++i) {
            const float level = fit.level(i, -offset_scale * static_cast<float>(b), step);
            block.add_bits(16 + run / 2 * 32 + i, static_cast<int>(level), run % 2 * 4);
        }
    }
}

void encode_q6_k(Values values, BlockWriter& block) {
    const auto fit_of = [&](std::size_t half) { return Fit<16>(values.subspan(16 * half, 16), -32, 31); };
    std::array<float, 16> scales{};
    for (std::size_t half = 0; half < 16; ++half) {
        scales[half] = fit_of(half).search(0, -extreme(values.subspan(16 * half, 16)), 32, false).scale;
    }
    const float scale = block.set_half(208, extreme(scales) / -128);
    for (std::size_t half = 0; half < 16; ++half) {
        const float factor = nearest(scales[half] * inverse(scale), -128, 127);
        block.add_bits(192 + half, static_cast<int>(factor));
        const Fit<16> fit = fit_of(half);
        const std::size_t run = half / 2;
        for (std::size_t i = 0; i < 16; ++i) {
            const int code = static_cast<int>(fit.level(i, 0, inverse(scale * factor))) + 32;
            block.add_bits(run / 4 * 64 + half % 4 * 16 + i, code & 15, run % 4 / 2 * 4);
            block.add_bits(128 + run / 4 * 32 + half % 2 * 16 + i, code >> 4, run % 4 * 2);
        }
    }
}

void encode_block(ElementType type, Values values, BlockWriter& block) {
    switch (type) {
        case ElementType::f16: block.set_half(0, values[0]); break;
        case ElementType::q8_0: return encode_q8_0(values, block);
        case ElementType::q4_0: return encode_symmetric<4>(values, block);
        case ElementType::q5_0: return encode_symmetric<5>(values, block);
        case ElementType::q4_k: return encode_q4_k(values, block);
        case ElementType::q6_k: return encode_q6_k(values, block);
        default: std::unreachable();
    }
}

}  // namespace

bool encode(ElementType type, std::span<const float> values, std::span<std::byte> blocks) {
    // No block holds more than this, and below it no sum in a search can overflow.
    const float largest = type == ElementType::f32 ? std::numeric_limits<float>::max() : 1e9F;
    if (!std::ranges::all_of(values, [=](float x) { return std::abs(x) <= largest; })) return false;
    if (type == ElementType::f32) {
        std::ranges::copy(std::as_bytes(values), blocks.begin());
        return true;
    }
    std::ranges::fill(blocks, std::byte{0});
    const ElementLayout& layout = layout_of(type);
    for (std::size_t index = 0; index < values.size() / layout.block_values; ++index) {
        BlockWriter block(&blocks[index * layout.block_bytes]);
        encode_block(type, values.subspan(index * layout.block_values, layout.block_values), block);
        if (!block.fits()) return false;
    }
    return true;
}

}  // namespace lanewise::formats
