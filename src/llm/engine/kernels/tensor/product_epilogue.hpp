#pragma once
// What becomes of a batch's product. A thread has two neighbouring rows, for a quarter of the group's vectors.

#include <lanewise/sm80.hpp>

#include "llm/engine/kernels/nonlinear.hpp"
#include "llm/engine/kernels/tensor/division.hpp"
#include "llm/engine/kernels/tensor/product.hpp"

#include <array>
#include <bit>

namespace lanewise::llm::tensor {

/// The part of a Product that a kernel takes by value, for one shard.
struct ProductShape {
    std::uint32_t count, stride, offset;
    std::uint32_t first_row, rows;  ///< Of the shard.
    std::uint32_t strips;           ///< In a tile.
    Division division;
    Epilogue epilogue;
    HeadLayout heads;
    std::uint32_t first_head;
};

struct alignas(16) VectorOperands {
    float factor;
    std::uint32_t position, cell;
};

/// As `wgmma` leaves them: each four are the even row's for two vectors, and then the odd row's.
template <std::uint32_t Vectors>
using Sums = std::array<float, Vectors / 2>;

struct Outlet {
    const VectorOperands* vectors;  ///< The group's.
    std::uint32_t first, count;     ///< Likewise.
    Unchecked<const float> bias, rope;
    Unchecked<float> output, cache;

    /// `row` is even, and counted in the shard.
    template <std::uint32_t Vectors>
    void finish(const ProductShape& shape, const Sums<Vectors>& sums, std::uint32_t row, std::uint32_t lane) const {
        if (row >= shape.rows) return;
        const bool has_odd = row + 1 < shape.rows;
        row += shape.first_row;
        const Float2 biases = bias.size() == 0 ? Float2{} : Float2{bias[row], bias[row + has_odd]};
        const auto each_pair = [&](auto take) {
            LW_UNROLL
            for (std::uint32_t i = 0; i < Vectors / 4; ++i) {
                const std::uint32_t vector = lane % 4 * 2 + (i / 2 * 8 + i % 2);
                const VectorOperands own = vectors[vector];
                const std::uint32_t even = i / 2 * 4 + i % 2;
                take(vector < count, (first + vector) * shape.stride + shape.offset, own,
                     Float2{sums[even] * own.factor + biases[0], sums[even + 2] * own.factor + biases[1]});
            }
        };
        if (shape.epilogue == Epilogue::heads) return place_heads(shape, row, each_pair);
        if (shape.epilogue != Epilogue::store) {
            const GateCurve curve = shape.epilogue == Epilogue::swiglu ? silu_curve : gelu_curve;
            return each_pair([&](bool exists, std::uint32_t start, VectorOperands /*own*/, Float2 pair) {
                const float value = curve(pair[0]) * pair[1];
                if (exists) output[start + row / 2] = value;
            });
        }
        const bool is_aligned = has_odd && (shape.stride | shape.offset) % 2 == 0;
        each_pair([&](bool exists, std::uint32_t start, VectorOperands /*own*/, Float2 pair) {
            if (exists && is_aligned) reinterpret_cast<Float2&>(output[start + row]) = pair;
            if (exists && !is_aligned) output[start + row] = pair[0];
            if (exists && !is_aligned && has_odd) output[start + row + 1] = pair[1];
        });
    }

private:
    void place_heads(const ProductShape& shape, std::uint32_t row, const auto& each_pair) const {
        HeadLayout layout = shape.heads;
        layout.format = CacheFormat::f16;
        const std::uint32_t head = shape.first_head + row / layout.size;
        const std::uint32_t element = row % layout.size;
        const bool turns = rope.size() != 0 && head < layout.heads + layout.kv_heads;
        each_pair([&](bool exists, std::uint32_t start, VectorOperands own, Float2 pair) {
            Float2 angle{1, 0};
            if (turns)
                angle = load_constant(reinterpret_cast<const Float2&>(rope[own.position * layout.size + element]));
            const float x = pair[0] * angle[0] - pair[1] * angle[1];
            const float y = pair[0] * angle[1] + pair[1] * angle[0];
            if (exists && head < layout.heads)
                reinterpret_cast<Float2&>(output[start + head * layout.stride() + element]) = {x, y};
            if (exists && head >= layout.heads) {
                cache[layout.cache_offset(head - layout.heads, own.cell) + element / 2] =
                    std::bit_cast<float>(sm80::pack<half>(x, y));
            }
        });
    }

    /// No launch writes it, so the load may pass the stores before it.
    static Float2 load_constant(const Float2& value) {
        return ptx<"ld.global.nc.v2.f32 {%0, %1}, [%2];", Float2>(&value);
    }
};

}  // namespace lanewise::llm::tensor
