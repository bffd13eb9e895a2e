#include "llm/engine/kernels/attention.hpp"

#include "llm/engine/kernels/attention_cpu.hpp"
#include "llm/engine/kernels/attention_gpu.hpp"
#include "llm/engine/kernels/own_element.hpp"

#include <cmath>
#include <utility>

namespace lanewise::llm {
namespace {

/// Joins each head's shares into activations.
template <std::uint32_t MostSplits>
void merge_shares(Group<OwnElement::threads> group, std::uint32_t groups, HeadLayout layout, std::uint32_t splits,
                  Slice<const float> shares, Slice<float> output) {
    if (is_spare(group, groups)) return;
    const auto place = OwnElement::of(group, layout.heads * layout.size);
    const std::uint32_t head = place.index() / layout.size;
    const std::uint32_t element = place.column % layout.size;
    wait_for_previous_launch();

    float value = 0;
    if (place.exists()) {
        std::array<gpu::HeadShare, MostSplits> parts;
        float top = std::numeric_limits<float>::lowest();
        LW_UNROLL
        for (std::uint32_t split = 0; split < MostSplits; ++split) {
            const float* own =
                &shares.unchecked()[(head * splits + std::min(split, splits - 1)) * share_floats(layout)];
            parts[split] = {own[layout.stride()], own[layout.stride() + 1], own[element]};
            top = std::fmax(top, parts[split].top);
        }
        float weights = 0;
        LW_UNROLL
        for (std::uint32_t split = 0; split < MostSplits; ++split) {
            const float factor = split < splits ? fast_exp2(parts[split].top - top) : 0;
            weights += factor * parts[split].weights;
            value += factor * parts[split].element;
        }
        value *= fast_reciprocal(weights);
    }
    place.publish(group, output, value);
}

template <class Cache>
Result<void> attend_with(Launcher& launcher, const Attention& attention) {
    const HeadLayout& layout = attention.layout;
    const std::uint32_t heads = attention.count * layout.heads;
    const Scoring scoring = attention.scoring.in_powers_of_two();
    const std::uint32_t splits = attention.is_long && launcher.schedule != Schedule::cpu ? attention_splits : 1;
    const bool finishes = splits == 1 && layout.size % block_values == 0;
    const BufferSlice<float>& output = finishes ? attention.output : attention.shares;
    if (launcher.schedule == Schedule::cpu) {
        LW_TRY(launcher.stream.launch(Groups<1>{heads}, kernel<cpu::attention<Cache>>, layout, scoring, finishes,
                                      LW_TRY(attention.queries.slice(0, std::size_t{heads} * layout.stride())),
                                      attention.cache, attention.pages, attention.progress, output));
    } else {
        const gpu::AttentionPlan plan{splits, finishes, attention.is_alone, heads * splits};
        const auto grid = launcher.seated(Groups<gpu::attention_threads>{plan.groups}, attention.count,
                                          gpu::teams * std::bit_ceil(layout.size) * sizeof(float));
        const auto launch = [&](auto own_kernel) {
            return launcher.stream.launch(grid, own_kernel, layout, scoring, plan, attention.queries, attention.cache,
                                          attention.pages, attention.progress, output);
        };
        const auto launch_with = [&]<bool Shuffles>(std::bool_constant<Shuffles>) {
            return layout.size <= 64    ? launch(kernel<gpu::attention<Cache, 64, Shuffles>>)
                   : layout.size <= 128 ? launch(kernel<gpu::attention<Cache, 128, Shuffles>>)
                                        : launch(kernel<gpu::attention<Cache, max_head_size, Shuffles>>);
        };
        LW_TRY(launcher.subgroup_size >= gpu::team_lanes ? launch_with(std::true_type())
                                                         : launch_with(std::false_type()));
    }
    return finishes ? Result<void>{} : merge_splits(launcher, attention, splits);
}

}  // namespace

Result<void> merge_splits(Launcher& launcher, const Attention& attention, std::uint32_t splits) {
    const HeadLayout& layout = attention.layout;
    const auto grid = OwnElement::grid(attention.count, layout.heads * layout.size);
    const auto launch = [&](auto merge) {
        return launcher.stream.launch(launcher.seated(grid, attention.count), merge,
                                      static_cast<std::uint32_t>(grid.count), layout, splits, attention.shares,
                                      attention.output);
    };
    return splits <= attention_splits ? launch(kernel<merge_shares<attention_splits>>)
                                      : launch(kernel<merge_shares<most_attention_splits>>);
}

Result<void> attend(Launcher& launcher, const Attention& attention) {
    switch (attention.layout.format) {
        case CacheFormat::f32: return attend_with<PlainCache<float>>(launcher, attention);
        case CacheFormat::f16: return attend_with<PlainCache<half>>(launcher, attention);
        case CacheFormat::q8: return attend_with<ByteCache>(launcher, attention);
    }
    std::unreachable();
}

}  // namespace lanewise::llm
