#pragma once
// The host's reading of ActivationLayout.

#include "llm/engine/fixtures.hpp"
#include "llm/engine/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace lanewise::test {

struct EncodedActivations {
    std::vector<float> memory;
    Doubles rounded;  ///< What the 8-bit form stands for.
};

inline EncodedActivations encode_activations(const std::vector<float>& values) {
    const auto layout = llm::ActivationLayout::for_values(values.size());
    EncodedActivations encoded{std::vector<float>(layout.floats())};
    std::vector<std::int8_t> quants(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        float& scale = encoded.memory[layout.scales() + i / llm::block_values];
        scale = std::max(scale, std::abs(values[i]) / 127);
        encoded.memory[layout.squares() + i / llm::block_values] += values[i] * values[i];
        encoded.memory[layout.values() + i] = values[i];
    }
    for (std::size_t i = 0; i < values.size(); ++i) {
        const double scale = encoded.memory[layout.scales() + i / llm::block_values];
        quants[i] = static_cast<std::int8_t>(std::lround(values[i] / scale));
        encoded.rounded.push_back(quants[i] * scale);
        encoded.memory[layout.sums() + i / llm::block_values] += static_cast<float>(quants[i] * scale);
    }
    std::memcpy(encoded.memory.data(), quants.data(), quants.size());
    return encoded;
}

inline Buffer<float> activation_buffer(const Device& device, std::uint32_t values) {
    return must(device.alloc<float>(llm::ActivationLayout::for_values(values).floats()));
}

/// Both forms hold `want` times `gains`, the padding is zero, and the squares are those of `want`.
inline void check_activations(const BufferSlice<float>& buffer, const Doubles& want, double tolerance,
                              const std::vector<float>& gains = {}) {
    const std::vector<float> memory = must(buffer.read());
    const auto layout = llm::ActivationLayout::of_buffer(memory.size());
    const auto values = std::span(memory).subspan(layout.values());
    Doubles scaled(values.size());
    Doubles squares(layout.blocks);
    for (std::size_t i = 0; i < want.size(); ++i) {
        scaled[i] = want[i] * (gains.empty() ? 1 : gains[i]);
        squares[i / llm::block_values] += want[i] * want[i];
    }
    CHECK(relative_error(values, scaled) < tolerance);
    CHECK(relative_error(std::span(memory).subspan(layout.squares(), layout.blocks), squares) < 2 * tolerance);

    std::vector<std::int8_t> quants(values.size());
    std::memcpy(quants.data(), memory.data(), quants.size());
    std::size_t misrounded = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const auto block = values.subspan(i - i % llm::block_values, llm::block_values);
        const double step = std::abs(std::ranges::max(block, {}, [](float x) { return std::abs(x); })) / 127;
        const double rounded = quants[i] * double{memory[layout.scales() + i / llm::block_values]};
        if (!(std::abs(rounded - values[i]) <= 0.501 * step)) ++misrounded;
    }
    CHECK(misrounded == 0);
}

}  // namespace lanewise::test
