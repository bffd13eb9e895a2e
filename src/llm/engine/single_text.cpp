#include "llm/engine/single_text.hpp"

#include <numeric>

namespace lanewise::llm {

Result<SingleText> SingleText::load(const Device& device, const Checkpoint& checkpoint, const EngineOptions& options) {
    Engine engine = LW_TRY(Engine::load(device, checkpoint, options));
    std::vector<std::uint32_t> pages(divide_up(engine.capacity().context, page_cells));
    std::iota(pages.begin(), pages.end(), 0);
    LW_TRY(engine.set_pages(0, pages));
    return SingleText(std::move(engine));
}

Result<void> SingleText::append(std::span<const std::uint32_t> tokens) {
    std::size_t position = tokens_.empty() ? 0 : tokens_.size() - 1;
    tokens_.append_range(tokens);
    while (position + 1 < tokens_.size()) {
        std::vector<Step> steps;
        while (position + 1 < tokens_.size() && steps.size() < engine_.capacity().batch)
            steps.push_back(step(position++));
        LW_TRY(engine_.run(steps, 0));
    }
    return {};
}

Result<void> SingleText::generate(std::uint32_t count, float temperature, std::uint64_t seed) {
    Step first = step(tokens_.size() - 1);
    first.temperature = temperature;
    first.seed = seed;
    return engine_.continue_text(first, count, [&](std::uint32_t token) {
        tokens_.push_back(token);
        return true;
    });
}

Result<std::vector<float>> SingleText::logits() {
    LW_TRY(engine_.run(std::array{step(tokens_.size() - 1)}, 1));
    return std::vector(std::from_range, LW_TRY(engine_.logits(0)));
}

}  // namespace lanewise::llm
