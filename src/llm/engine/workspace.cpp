#include "llm/engine/workspace.hpp"

#include "llm/engine/kernels/attention.hpp"
#include "llm/engine/weights/arena.hpp"

#include <cmath>
#include <vector>

namespace lanewise::llm {
namespace {

std::vector<float> rope_table(const std::vector<double>& frequencies, std::uint32_t context) {
    std::vector<float> table;
    table.reserve(2 * frequencies.size() * context);
    for (std::uint32_t position = 0; position < context; ++position) {
        for (const double frequency : frequencies) {
            table.push_back(static_cast<float>(std::cos(position * frequency)));
            table.push_back(static_cast<float>(std::sin(position * frequency)));
        }
    }
    return table;
}

}  // namespace

Result<Workspace> Workspace::create(const Device& device, const ModelConfig& config, const HeadLayout& heads) {
    const auto activations = [&](std::uint32_t values) {
        return device.alloc<float>(ActivationLayout::for_values(values).floats());
    };
    Workspace space{.heads = heads};
    Arena arena(device.info().max_buffer_bytes);
    for (std::uint32_t layer = 0; layer < config.layers; ++layer) LW_TRY(arena.take(heads.cache_floats()));
    LW_TRY(arena.allocate(device));
    while (space.caches.size() < config.layers) space.caches.push_back(LW_TRY(arena.take(heads.cache_floats())));
    space.rope = LW_TRY(device.upload(rope_table(config.rope_frequencies, heads.context)));
    space.residual = LW_TRY(device.alloc<float>(config.width));
    space.queries = LW_TRY(device.alloc<float>(heads.heads * heads.stride()));
    space.attention_shares = LW_TRY(device.alloc<float>(heads.heads * attention_splits * share_floats(heads)));
    space.logits = LW_TRY(device.alloc<float>(config.vocabulary));
    space.normed = LW_TRY(activations(config.width));
    space.attended = LW_TRY(activations(heads.heads * heads.size));
    space.hidden = LW_TRY(activations(config.hidden));
    space.candidates = LW_TRY(device.alloc<Candidate>(candidate_count));
    space.tokens = LW_TRY(device.alloc<std::uint32_t>(heads.context + 1));
    space.progress = LW_TRY(device.alloc<Progress>(1));
    return space;
}

}  // namespace lanewise::llm
