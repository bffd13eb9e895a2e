#pragma once
// A chain as a kernel's argument, and its interpreter. Nothing is indexed at run time, so it all stays in registers.

#include "nn/graph/chain.hpp"
#include "nn/kernels/access.hpp"

#include <lanewise/algo/activation.hpp>
#include <lanewise/detail/threads.hpp>
#include <lanewise/vec.hpp>

#include <bit>
#include <cmath>
#include <span>

namespace lanewise::nn::detail {

using Operands = std::array<Bytes, max_operands>;

class ChainCode {
public:
    /// The first operand may be the result itself.
    ChainCode(const Chain& chain, std::span<const Array> operands, const Array& result);

    /// Whether each operand's elements come `wide` at a time, or are one for all of those.
    [[nodiscard]] bool is_wide() const { return is_wide_; }

    /// The result's elements from `index`. With `Skipped` 1, `value` has those of the first operand.
    template <std::uint32_t Width, std::uint32_t Skipped>
    void run(std::uint32_t index, const Operands& operands, Slice<std::byte> result, Floats<Width> value = {}) const {
        std::uint32_t place[max_rank] = {};
        std::uint32_t rest = index;
        LW_UNROLL
        for (std::uint32_t axis = 0; axis < max_rank; ++axis) {
            if (axis >= rank_) break;
            const std::uint32_t above = sizes_[axis].divide(rest);
            place[axis] = rest - above * sizes_[axis].value();
            rest = above;
        }
        // All the long loads start before any is used.
        Fetch<Width> fetches[max_operands];
        LW_UNROLL
        for (std::uint32_t i = Skipped; i < max_operands; ++i) {
            if (i < operand_count_) fetches[i].start(sources_[i], operands[i], place);
        }
        Floats<Width> queue[max_operands] = {value};
        LW_UNROLL
        for (std::uint32_t i = Skipped; i < max_operands; ++i) {
            if (i < operand_count_) queue[i] = fetches[i].finish(sources_[i], operands[i]);
        }
        value = queue[0];
        std::uint64_t links = links_;
        std::array<float, max_links> constants = constants_;
        LW_UNROLL_BY(1)
        for (std::uint32_t done = 0; done < link_count_; ++done, links >>= 8) {
            Floats<Width> other = floats_of<Width>([&](std::uint32_t /*i*/) { return constants[0]; });
            if ((links & takes_operand) != 0) {
                other = queue[1];
                queue[1] = queue[2];
                queue[2] = queue[3];
            }
            value = apply<Width>(static_cast<Function>(links & (takes_operand - 1)), value, other, index, constants[0]);
            LW_UNROLL
            for (std::uint32_t i = 1; i < max_links; ++i) constants[i - 1] = constants[i];
        }
        store<Width>(result, result_type_, index, value);
    }

private:
    static constexpr std::uint32_t takes_operand = 0x80;

    /// The fastest axis comes first, and neighbours that every operand walks as one are merged.
    struct Source {
        Reading reading;
        Type type;
    };

    template <std::uint32_t Width>
    struct Fetch {
        using Words = Vec<std::uint32_t, 4>;

        /// Whether the elements are floats that fill one or two `Words`.
        static bool is_long(const Source& source) {
            return Width == wide && is_float(source.type) && source.reading.strides[0] != 0;
        }

        void start(const Source& source, Bytes bytes, const std::uint32_t (&place)[max_rank]) {
            index = source.reading.offset;
            LW_UNROLL
            for (std::uint32_t axis = 0; axis < max_rank; ++axis) index += place[axis] * source.reading.strides[axis];
            const Words* const words = reinterpret_cast<const Words*>(bytes.unchecked().data()) +
                                       (index >> (source.type == Type::f32 ? 2 : 3));
            if (is_long(source)) low = words[0];
            if (is_long(source) && source.type == Type::f32) high = words[1];
        }

        [[nodiscard]] Floats<Width> finish(const Source& source, Bytes bytes) const {
            if (!is_long(source)) {
                if (Width == 1 || source.reading.strides[0] != 0) return load<Width>(bytes, source.type, index);
                const float only = load<1>(bytes, source.type, index)[0];
                return floats_of<Width>([&](std::uint32_t /*i*/) { return only; });
            }
            if (source.type == Type::f32)
                return floats_of<Width>(
                    [&](std::uint32_t i) { return std::bit_cast<float>(i < 4 ? low[i % 4] : high[i % 4]); });
            return floats_of<Width>([&](std::uint32_t i) { return bfloat16::from_bits(low[i / 2] >> (i % 2 * 16)); });
        }

        std::uint32_t index = 0;
        Words low{};
        Words high{};
    };

    template <std::uint32_t Width>
    static Floats<Width> apply(Function function, const Floats<Width>& v, const Floats<Width>& w, std::uint32_t index,
                               float constant) {
        const auto both = [&](auto combine) {
            return floats_of<Width>([&](std::uint32_t i) { return combine(v[i], w[i]); });
        };
        const auto each = [&](auto change) { return floats_of<Width>([&](std::uint32_t i) { return change(v[i]); }); };
        const auto slope = [&](auto of) { return both([&](float dy, float x) { return dy * of.derivative(x); }); };
        switch (function) {
            case Function::add: return both([](float a, float b) { return a + b; });
            case Function::multiply: return both([](float a, float b) { return a * b; });
            case Function::subtract: return both([](float a, float b) { return a - b; });
            case Function::subtract_from: return both([](float a, float b) { return b - a; });
            case Function::divide: return both([](float a, float b) { return a / b; });
            case Function::divide_into: return both([](float a, float b) { return b / a; });
            case Function::equal: return both([](float a, float b) { return a == b ? 1.F : 0.F; });
            case Function::minus_label: {
                const std::uint32_t column = index % static_cast<std::uint32_t>(constant);
                return floats_of<Width>(
                    [&](std::uint32_t i) { return static_cast<float>(column + i) == w[i] ? v[i] - 1 : v[i]; });
            }
            case Function::exp: return each([](float x) { return algo::detail::approximate_exp(x); });
            case Function::log: return each([](float x) { return std::log(x); });
            case Function::sqrt: return each([](float x) { return std::sqrt(x); });
            case Function::relu: return each(algo::Relu{});
            case Function::sigmoid: return each(algo::Sigmoid{});
            case Function::tanh: return each(algo::Tanh{});
            case Function::silu: return each(algo::Silu{});
            case Function::gelu: return each(algo::Gelu{});
            case Function::relu_slope: return slope(algo::Relu{});
            case Function::sigmoid_slope: return slope(algo::Sigmoid{});
            case Function::tanh_slope: return slope(algo::Tanh{});
            case Function::silu_slope: return slope(algo::Silu{});
            default: return slope(algo::Gelu{});
        }
    }

    std::uint64_t links_ = 0;
    std::array<float, max_links> constants_ = {};
    Source sources_[max_operands] = {};
    lanewise::detail::Divisor sizes_[max_rank];
    std::uint32_t rank_ = 0;
    std::uint32_t link_count_;
    std::uint32_t operand_count_;
    Type result_type_;
    bool is_wide_ = false;
};

/// An operand's bytes, or none where the chain has no such operand.
inline Result<BufferSlice<std::byte>> operand_bytes(std::span<const Array> operands, std::size_t i) {
    return i < operands.size() ? operands[i].bytes : operands.back().bytes.slice(0, 0);
}

}  // namespace lanewise::nn::detail
