#include "llm/engine/kernels/attention.hpp"

#include "llm/engine/kernels/attention_cpu.hpp"
#include "llm/engine/kernels/attention_gpu.hpp"

#include <cmath>
#include <numbers>

namespace lanewise::llm {
namespace {

constexpr std::uint32_t merge_threads = 64;

/// Joins each head's shares into activations, one thread an element.
void merge_shares(Group<merge_threads> group, HeadLayout layout, std::uint32_t splits, Slice<const float> shares,
                  Slice<float> output) {
    allow_next_launch();
    const std::uint32_t head = group.global_id() / layout.size;
    const std::uint32_t element = group.global_id() % layout.size;
    wait_for_previous_launch();

    float value = 0;
    if (head < layout.heads) {
        std::array<gpu::HeadShare, attention_splits> parts;
        float top = std::numeric_limits<float>::lowest();
        LW_UNROLL
        for (std::uint32_t split = 0; split < attention_splits; ++split) {
            const float* own =
                &shares.unchecked()[(head * splits + std::min(split, splits - 1)) * share_floats(layout)];
            parts[split] = {own[layout.stride()], own[layout.stride() + 1], own[element]};
            top = std::fmax(top, parts[split].top);
        }
        float weights = 0;
        LW_UNROLL
        for (std::uint32_t split = 0; split < attention_splits; ++split) {
            const float factor = split < splits ? fast_exp2(parts[split].top - top) : 0;
            weights += factor * parts[split].weights;
            value += factor * parts[split].element;
        }
        value *= fast_reciprocal(weights);
    }
    publish<merge_threads>(group, output.unchecked(), group.id() * merge_threads, merge_threads,
                           {group.local_id(), value});
}

template <class Number>
Result<void> attend_with(Launcher& launcher, const Attention& attention) {
    const HeadLayout& layout = attention.layout;
    const float scale = std::numbers::log2e_v<float> / std::sqrt(static_cast<float>(layout.size));
    std::uint32_t splits = 1;
    if (launcher.schedule == Schedule::cpu) {
        LW_TRY(launcher.stream.launch(Groups<1>{layout.heads}, kernel<cpu::attention<Number>>, layout, scale,
                                      attention.queries, attention.cache, attention.progress, attention.shares));
    } else {
        splits = attention.is_long ? attention_splits : 1;
        const bool finishes = splits == 1 && layout.size % block_values == 0;
        const auto launch = [&](auto heads) {
            return launcher.stream.launch(Groups<gpu::attention_threads>{layout.heads * splits}, heads, layout, scale,
                                          splits, finishes, attention.queries, attention.cache, attention.progress,
                                          finishes ? attention.output : attention.shares);
        };
        LW_TRY(layout.size <= 64    ? launch(kernel<gpu::attention<Number, 64>>)
               : layout.size <= 128 ? launch(kernel<gpu::attention<Number, 128>>)
                                    : launch(kernel<gpu::attention<Number, max_head_size>>));
        if (finishes) return {};
    }
    return launcher.stream.launch(Groups<merge_threads>{divide_up(layout.heads * layout.size, merge_threads)},
                                  kernel<merge_shares>, layout, splits, attention.shares, attention.output);
}

}  // namespace

Result<void> attend(Launcher& launcher, const Attention& attention) {
    return attention.layout.half_cache ? attend_with<half>(launcher, attention)
                                       : attend_with<float>(launcher, attention);
}

}  // namespace lanewise::llm
