#pragma once
// A convolution as a matrix product. The left factor has a row for each pixel of the result, which holds every channel
// of the pixels under a filter's taps.

#include <lanewise/buffer.hpp>

#include <cstdint>

namespace lanewise::algo::detail {

/// The height, or the width. No sum here reaches 2^31.
struct PatchAxis {
    std::uint32_t inputs;
    std::uint32_t outputs;
    std::uint32_t taps;
    std::uint32_t stride;
    std::uint32_t dilation;
    std::int32_t padding;
    std::uint32_t spacing = 1;  ///< The inputs stand this far apart, with zeros between.
    bool is_mirrored = false;

    [[nodiscard]] std::uint32_t span() const { return (taps - 1) * dilation; }
    /// These two add up to a tap's place among the spaced inputs, which may wrap below zero.
    [[nodiscard]] std::uint32_t start_of(std::uint32_t output) const { return output * stride - padding; }
    [[nodiscard]] std::uint32_t reach_of(std::uint32_t tap) const {
        return (is_mirrored ? taps - 1 - tap : tap) * dilation;
    }
    /// No less than `inputs` where there is none.
    [[nodiscard]] std::uint32_t input_at(std::uint32_t place) const {
        if (spacing == 1) return place;
        return place % spacing == 0 && place <= INT32_MAX ? place / spacing : inputs;
    }

    /// The axis that carries gradients from the outputs back to the inputs.
    [[nodiscard]] PatchAxis reversed() const {
        return {outputs, inputs, taps, 1, dilation, static_cast<std::int32_t>(span()) - padding, stride, true};
    }
};

/// Where a row of the factor begins in the images.
struct Patch {
    std::uint32_t image;
    std::uint32_t top;
    std::uint32_t left;
};

struct Patches {
    static constexpr std::uint64_t absent = UINT64_MAX;

    std::uint32_t images;
    PatchAxis down;
    PatchAxis across;
    std::uint32_t channels;

    [[nodiscard]] std::uint32_t rows() const { return images * down.outputs * across.outputs; }
    [[nodiscard]] std::uint32_t taps() const { return down.taps * across.taps; }
    [[nodiscard]] std::uint32_t columns() const { return taps() * channels; }

    [[nodiscard]] Patch patch(std::uint32_t row) const {
        const std::uint32_t line = row / across.outputs;
        return {line / down.outputs, down.start_of(line % down.outputs), across.start_of(row % across.outputs)};
    }

    /// The index in the images of a channel under a tap, or `absent` for padding and beyond the factor's edges.
    [[nodiscard]] std::uint64_t locate(Patch patch, std::uint32_t tap, std::uint32_t channel) const {
        const std::uint32_t y = down.input_at(patch.top + down.reach_of(tap / across.taps));
        const std::uint32_t x = across.input_at(patch.left + across.reach_of(tap % across.taps));
        const bool exists = (patch.image < images) & (tap < taps()) & (y < down.inputs) & (x < across.inputs);
        const std::uint32_t pixel = (patch.image * down.inputs + y) * across.inputs + x;
        return exists ? std::uint64_t{pixel} * channels + channel : absent;
    }
};

/// y = patches of x · transposed filters + bias. `y` is not empty; `bias` may be.
template <class T>
struct Convolution {
    Patches patches;
    std::uint32_t outputs;
    BufferSlice<T> x;
    BufferSlice<T> filters;
    BufferSlice<T> bias;
    BufferSlice<T> y;
};

}  // namespace lanewise::algo::detail
