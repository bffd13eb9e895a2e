#include "llm/engine/kernels/tensor/narrowing.hpp"

#include <lanewise/sm80.hpp>

#include "llm/engine/kernels/activations.hpp"
#include "llm/engine/kernels/group_reduce.hpp"
#include "llm/engine/kernels/nonlinear.hpp"

#include <array>
#include <bit>
#include <functional>

namespace lanewise::llm::tensor {
namespace {

/// A group takes one vector.
constexpr std::uint32_t threads = 512;
/// What a vector's largest magnitude becomes: near the top of f16's range, so that the smallest keep their digits.
constexpr float narrowed_peak = 16'384;

struct Statistics {
    float squares = 0;
    std::uint32_t peak_bits = std::bit_cast<std::uint32_t>(least_magnitude);

    void add_peak(Float4 four) {
        peak_bits = std::max(peak_bits, std::bit_cast<std::uint32_t>(largest_magnitude<4>(four.values)));
    }
    void add_squares(Float4 four) {
        LW_UNROLL
        for (const float value : four) squares += value * value;
    }
    [[nodiscard]] Statistics of_group(Group<threads> group) const {
        return group_reduce(group, *this, [](Statistics a, Statistics b) {
            return Statistics{a.squares + b.squares, std::max(a.peak_bits, b.peak_bits)};
        });
    }
    [[nodiscard]] float inverse_root(std::uint32_t width, float epsilon) const {
        return fast_inverse_root(squares / static_cast<float>(width) + epsilon);
    }
};

/// Calls `use(i, load(i))` for each of the thread's fours, with `AtOnce` loads in flight.
template <std::uint32_t AtOnce>
void for_each_four(Group<threads> group, std::uint32_t width, const auto& load, const auto& use) {
    LW_UNROLL_BY(1)
    for (std::uint32_t first = group.local_id(); first < width / 4; first += AtOnce * threads) {
        std::array<decltype(load(0)), AtOnce> loaded;
        LW_UNROLL
        for (std::uint32_t i = 0; i < AtOnce; ++i) loaded[i] = load(std::min(first + i * threads, width / 4 - 1));
        LW_UNROLL
        for (std::uint32_t i = 0; i < AtOnce; ++i) {
            if (first + i * threads < width / 4) use(first + i * threads, loaded[i]);
        }
    }
}

/// Writes the vector in dynamic shared memory, times `factor`.
void write_halves(Group<threads> group, std::uint32_t width, Statistics all, float factor, Slice<std::uint32_t> words,
                  Slice<float> factors) {
    const auto staged = group.dynamic_shared<Float2>().unchecked();
    const float unit = std::bit_cast<float>(all.peak_bits) * (1 / narrowed_peak);
    const float scale = fast_reciprocal(unit);
    if (group.local_id() == 0) factors[group.id()] = factor * unit;
    constexpr std::uint32_t step_chunks = run_columns / 2;
    for (std::uint32_t chunk = group.local_id(); chunk < divide_up(width, step_columns) * step_chunks;
         chunk += threads) {
        const std::uint32_t first = chunk / step_chunks * step_columns + chunk % step_chunks * 2;
        Word4 pairs;
        LW_UNROLL
        for (std::uint32_t run = 0, column = first; run < 4; ++run, column += run_columns) {
            const Float2 pair = column < width ? staged[column / 2] : Float2{};
            pairs[run] = sm80::pack<half>(pair[0] * scale, pair[1] * scale);
        }
        reinterpret_cast<Word4&>(words.unchecked()[HalfLayout{group.count()}.word_of(group.id(), first)]) = pairs;
    }
}

void narrow_vector(Group<threads> group, std::uint32_t width, std::uint32_t stride, std::uint32_t offset,
                   bool applies_gelu, Slice<const float> values, Slice<std::uint32_t> words, Slice<float> factors) {
    target::only<target::Feature::sm_90a>();
    allow_next_launch();
    const auto staged = group.dynamic_shared<Float4>().unchecked();
    const auto own = values.slice(group.id() * stride + offset, width).as<Float4>().unchecked();
    wait_for_previous_launch();
    Statistics statistics;
    for_each_four<8>(
        group, width, [&](std::uint32_t i) { return own[i]; },
        [&](std::uint32_t i, Float4 four) {
            if (applies_gelu) four = {gelu(four[0]), gelu(four[1]), gelu(four[2]), gelu(four[3])};
            statistics.add_peak(staged[i] = four);
        });
    write_halves(group, width, statistics.of_group(group), 1, words, factors);
}

void add_vector(Group<threads> group, std::uint32_t width, float epsilon, Slice<const float> values,
                Slice<const float> own_gains, Slice<const float> gains, Slice<float> all_sums,
                Slice<std::uint32_t> words, Slice<float> factors) {
    target::only<target::Feature::sm_90a>();
    allow_next_launch();
    const auto staged = group.dynamic_shared<Float4>().unchecked();
    const auto sums = all_sums.slice(group.id() * width, width).as<Float4>().unchecked();
    const auto four_of = [](Slice<const float> from, std::uint32_t i, float otherwise) {
        return from.empty() ? Float4{otherwise, otherwise, otherwise, otherwise}
                            : reinterpret_cast<const Float4*>(from.unchecked().data())[i];
    };
    const auto addend = [&](std::uint32_t i) { return four_of(values, group.id() * (width / 4) + i, 0); };
    wait_for_previous_launch();

    float factor = 1;
    if (!own_gains.empty()) {
        Statistics own;
        for_each_four<2>(group, width, addend, [&](std::uint32_t /*i*/, Float4 four) { own.add_squares(four); });
        factor = own.of_group(group).inverse_root(width, epsilon);
    }
    Statistics statistics;
    for_each_four<2>(
        group, width,
        [&](std::uint32_t i) { return std::array{sums[i], addend(i), four_of(own_gains, i, 1), four_of(gains, i, 1)}; },
        [&](std::uint32_t i, std::array<Float4, 4> loaded) {
            auto& [sum, term, own_gain, gained] = loaded;
            LW_UNROLL
            for (std::uint32_t k = 0; k < 4; ++k) gained[k] *= sum[k] += term[k] * factor * own_gain[k];
            statistics.add_squares(sums[i] = sum);
            statistics.add_peak(staged[i] = gained);
        });
    statistics = statistics.of_group(group);
    write_halves(group, width, statistics, statistics.inverse_root(width, epsilon), words, factors);
}

Groups<threads> grid(const HalfBatch& output, std::uint32_t width) {
    return Groups<threads>{output.count, width * sizeof(float)};
}

}  // namespace

Result<void> narrow(Launcher& launcher, const FloatVectors& input, bool applies_gelu, const HalfBatch& output) {
    return launcher.stream.launch(grid(output, input.width), kernel<narrow_vector>, input.width, input.stride,
                                  input.offset, applies_gelu, input.values, output.words, output.factors);
}

Result<void> add_and_narrow(Launcher& launcher, const Addend& addend, const ResidualStream& stream,
                            const HalfBatch& output) {
    return launcher.stream.launch(grid(output, stream.width), kernel<add_vector>, stream.width, addend.epsilon,
                                  LW_TRY(or_empty(addend.values, stream.gain)),
                                  LW_TRY(or_empty(addend.gain, stream.gain)), stream.gain, stream.sums, output.words,
                                  output.factors);
}

}  // namespace lanewise::llm::tensor
