#include "cli/bench/llm_work.hpp"

#include "cli/stopwatch.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lanewise::cli {
namespace {

constexpr float temperature = 0.8F;

/// Texts of equal length, whose tokens begin as a fixed pattern and are replaced by those that are drawn.
class Texts {
public:
    Texts(llm::Engine& engine, const LlmWork& work)
        : engine_(engine), tokens_(work.texts, std::vector<std::uint32_t>(work.depth + work.tokens + 1)) {
        std::uint32_t index = 0;
        for (auto& text : tokens_) {
            for (std::uint32_t& token : text) token = (index++ * 7919 + 1) % engine.config().vocabulary;
        }
    }

    [[nodiscard]] const std::vector<std::uint32_t>& first() const { return tokens_.front(); }

    Result<void> give_pages() {
        std::vector<std::uint32_t> pages(llm::divide_up(engine_.capacity().context, llm::page_cells));
        for (std::uint32_t text = 0; text < tokens_.size(); ++text) {
            std::iota(pages.begin(), pages.end(), text * pages.size());
            LW_TRY(engine_.set_pages(text, pages));
        }
        return {};
    }

    /// Takes each text's positions from `begin` up to `end` as a prompt, and draws the next token.
    Result<void> read(std::uint32_t begin, std::uint32_t end) {
        for (std::uint32_t text = 0; text < tokens_.size(); ++text) {
            for (std::uint32_t position = begin; position < end;) {
                std::vector<llm::Step> steps;
                while (position < end && steps.size() < engine_.capacity().batch)
                    steps.push_back(step(text, position++));
                if (position == end) std::ranges::rotate(steps, steps.end() - 1);
                LW_TRY(run(steps, position == end ? 1 : 0));
            }
        }
        return {};
    }

    Result<void> decode(std::uint32_t begin, std::uint32_t end) {
        if (tokens_.size() == 1) {
            return engine_.continue_text(step(0, begin), end - begin, [&](std::uint32_t token) {
                tokens_[0][++begin] = token;
                return true;
            });
        }
        for (std::uint32_t position = begin; position < end; ++position) {
            std::vector<llm::Step> steps(tokens_.size());
            for (std::uint32_t text = 0; text < steps.size(); ++text) steps[text] = step(text, position);
            LW_TRY(run(steps, steps.size()));
        }
        return {};
    }

    [[nodiscard]] bool has_failed() const {
        return std::ranges::any_of(tokens_,
                                   [](const auto& text) { return std::ranges::contains(text, llm::no_token); });
    }

private:
    [[nodiscard]] llm::Step step(std::uint32_t text, std::uint32_t position) const {
        return {text, position, tokens_[text][position], temperature, text};
    }

    Result<void> run(const std::vector<llm::Step>& steps, std::uint32_t outputs) {
        const std::vector<std::uint32_t> drawn = LW_TRY(engine_.run(steps, outputs));
        for (std::uint32_t i = 0; i < outputs; ++i) tokens_[steps[i].text][steps[i].position + 1] = drawn[i];
        return {};
    }

    llm::Engine& engine_;
    std::vector<std::vector<std::uint32_t>> tokens_;
};

}  // namespace

Rate Rate::of(const std::vector<double>& samples) {
    const auto count = static_cast<double>(samples.size());
    const double mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count;
    double squares = 0;
    for (const double sample : samples) squares += (sample - mean) * (sample - mean);
    return {mean, samples.size() > 1 ? std::sqrt(squares / (count - 1)) : 0};
}

llm::EngineOptions options_for(const LlmWork& work) {
    const std::uint32_t context = work.depth + work.tokens;
    return {.context = context,
            .texts = work.texts,
            .cache_positions = work.texts * llm::round_up(context, llm::page_cells)};
}

Result<TimedWork> time_work(llm::Engine& engine, const LlmWork& work) {
    if (work.texts > engine.capacity().outputs) {
        return failure(ErrorKind::invalid_argument, "--texts is {}, and a pass on this device takes {}", work.texts,
                       engine.capacity().outputs);
    }
    const std::uint32_t end = work.depth + work.tokens;
    Texts texts(engine, work);
    LW_TRY(texts.give_pages());
    LW_TRY(texts.read(0, work.depth));
    std::vector<double> rates;
    for (std::uint64_t run = 0; run <= work.repetitions; ++run) {
        const Stopwatch stopwatch;
        LW_TRY(work.is_prompt ? texts.read(work.depth, end) : texts.decode(work.depth, end));
        if (run > 0) rates.push_back(work.texts * work.tokens / stopwatch.seconds());  // The first loads the kernels.
        if (texts.has_failed()) return failure(ErrorKind::bad_data, "the model's logits are not finite");
    }
    return TimedWork{Rate::of(rates), {texts.first().begin(), texts.first().begin() + end}};
}

}  // namespace lanewise::cli
