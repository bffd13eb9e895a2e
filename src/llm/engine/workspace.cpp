#include "llm/engine/workspace.hpp"

#include "llm/engine/kernels/attention.hpp"
#include "llm/engine/weights/arena.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace lanewise::llm {
namespace {

/// A pair that is not turned has a cosine of 1.
std::vector<float> rope_table(const std::optional<RopeSettings>& rope, std::uint32_t head_size, std::uint32_t context) {
    if (!rope) return {};
    const std::vector<double> frequencies = rope_frequencies(*rope, context);
    std::vector<float> table;
    table.reserve(std::size_t{head_size} * context);
    for (std::uint32_t position = 0; position < context; ++position) {
        for (const double frequency : frequencies) {
            table.push_back(static_cast<float>(rope->magnitude * std::cos(position * frequency)));
            table.push_back(static_cast<float>(rope->magnitude * std::sin(position * frequency)));
        }
        for (std::uint32_t element = rope->turned; element < head_size; element += 2) table.insert(table.end(), {1, 0});
    }
    return table;
}

std::uint64_t experts_per_token(const ModelConfig& config) { return std::max(config.active_experts, 1U); }

std::uint64_t products_per_token(const ModelConfig& config, bool fuses_gate = false) {
    return std::max({std::uint64_t{config.heads + 2 * config.kv_heads} * config.head_size,
                     std::uint64_t{config.experts},
                     experts_per_token(config) * std::max((fuses_gate ? 1 : 2) * config.hidden, config.width)});
}

}  // namespace

std::uint64_t Workspace::widest_token(const ModelConfig& config) {
    const std::uint32_t widest =
        std::max({config.width, config.hidden, config.heads * (config.head_size + chunk_values + 2)});
    return std::max(products_per_token(config),
                    experts_per_token(config) * ActivationLayout::for_values(widest).floats());
}

Result<Workspace> Workspace::create(const Device& device, const ModelConfig& config, const HeadLayout& heads,
                                    const Capacity& capacity) {
    const std::size_t batch = capacity.batch;
    const auto activations = [&](std::size_t count, std::uint32_t values) {
        return device.alloc<float>(count * ActivationLayout::for_values(values).floats());
    };
    Workspace space{.heads = heads, .share_count = std::max(capacity.batch, most_attention_splits)};
    const bool fuses_gate = capacity.has_tensor_cores && config.experts == 0;
    Arena arena(device.info().max_buffer_bytes);
    for (std::uint32_t layer = 0; layer < config.layers; ++layer) LW_TRY(arena.take(heads.cache_floats()));
    LW_TRY(arena.allocate(device));
    while (space.caches.size() < config.layers) space.caches.push_back(LW_TRY(arena.take(heads.cache_floats())));
    space.rope = LW_TRY(device.upload(rope_table(config.rope, heads.size, capacity.context)));
    space.window_rope = LW_TRY(device.upload(rope_table(config.window_rope, heads.size, capacity.context)));
    space.residual = LW_TRY(device.alloc<float>(batch * config.width));
    space.products = LW_TRY(device.alloc<float>(batch * products_per_token(config, fuses_gate)));
    space.queries = LW_TRY(device.alloc<float>(batch * heads.heads * heads.stride()));
    space.logits = LW_TRY(device.alloc<float>(std::size_t{capacity.outputs} * config.vocabulary));
    space.normed = LW_TRY(activations(batch, config.width));
    space.attended = LW_TRY(activations(batch, heads.heads * heads.size));
    space.hidden = LW_TRY(activations(fuses_gate ? 1 : batch * experts_per_token(config), config.hidden));
    space.routes = LW_TRY(device.alloc<Route>(batch * experts_per_token(config)));
    space.candidates = LW_TRY(device.alloc<Candidate>(std::size_t{capacity.outputs} * candidate_count));
    space.pages = LW_TRY(device.alloc<std::uint32_t>(std::size_t{capacity.texts} * capacity.pages_per_text()));
    space.drawn = LW_TRY(device.alloc<std::uint32_t>(drawn_index(capacity.outputs, 0)));
    space.progress = LW_TRY(device.alloc<Progress>(batch));
    const std::size_t share_total = std::size_t{space.share_count} * heads.heads * share_floats(heads);
    if (capacity.has_tensor_cores) space.exchange = LW_TRY(tensor::Exchange::create(device, capacity.batch));
    // No launch uses both.
    space.attention_shares = space.exchange.sums;
    if (space.attention_shares.size() < share_total) space.attention_shares = LW_TRY(device.alloc<float>(share_total));
    if (!capacity.has_tensor_cores) return space;

    const std::uint32_t widest = std::max({config.width, config.hidden, heads.heads * heads.size});
    space.halves = LW_TRY(device.alloc<std::uint32_t>(tensor::HalfLayout::words(batch, widest)));
    space.half_factors = LW_TRY(device.alloc<float>(batch));
    space.runs = LW_TRY(device.alloc<tensor::TokenRun>(batch));
    return space;
}

}  // namespace lanewise::llm
