#include "llm/generation/scheduler.hpp"

#include <algorithm>

namespace lanewise::llm {
namespace {

/// How many tokens a lone text draws before the device is left to drain, so that its pages can be listed.
constexpr std::uint32_t stint_tokens = 256;

}  // namespace

Scheduler::Scheduler(Engine engine) : engine_(std::move(engine)), pool_(capacity().pages) {
    for (std::uint32_t slot = std::min(capacity().texts, capacity().outputs); slot > 0; --slot)
        free_slots_.push_back(slot - 1);
}

void Scheduler::add(std::unique_ptr<Job> job) {
    waiting_.push_back({std::move(job)});
    update_gauges();
}

void Scheduler::update_gauges() {
    activity_.running = running_.size();
    activity_.waiting = waiting_.size();
    activity_.held_pages = capacity().pages - pool_.available();
}

void Scheduler::vacate(Text& text) {
    pool_.release(text.pages);
    free_slots_.push_back(text.slot);
}

void Scheduler::drop_ended() {
    std::erase_if(waiting_, [](const Text& text) { return text.job->has_ended(); });
    for (auto text = running_.begin(); text != running_.end();) {
        if (text->job->has_ended()) {
            vacate(*text);
            text = running_.erase(text);
        } else {
            ++text;
        }
    }
}

void Scheduler::make_room() {
    for (std::size_t index = 0; index < running_.size();) {
        if (pool_.grow(running_[index].pages, running_[index].job->tokens().size())) {
            ++index;
            continue;
        }
        vacate(running_.back());
        waiting_.push_front(std::move(running_.back()));
        running_.pop_back();
        ++activity_.preemptions;
    }
}

bool Scheduler::admit_next() {
    if (waiting_.empty() || free_slots_.empty()) return false;
    Text& text = waiting_.front();
    const std::span tokens = text.job->tokens();
    // The last token is computed in any case, for its logits. A page is left for each running text to grow into.
    text.pages = pool_.reuse(tokens.first(tokens.size() - 1));
    if (divide_up(tokens.size(), page_cells) + running_.size() > text.pages.pages.size() + pool_.available() ||
        !pool_.grow(text.pages, tokens.size())) {
        pool_.release(text.pages);
        return false;
    }
    text.computed = text.pages.published * page_cells;
    text.slot = free_slots_.back();
    free_slots_.pop_back();
    if (!std::exchange(text.has_begun, true)) text.job->channel()->note_reuse(text.computed);
    running_.push_back(std::move(text));
    waiting_.pop_front();
    return true;
}

Result<void> Scheduler::schedule(Text& text, Batch& batch) {
    for (; text.lacking() != 0 && batch.size() < capacity().batch; ++text.computed) {
        const bool is_last = text.lacking() == 1;
        (is_last ? batch.outputs : batch.others).push_back(text.job->step(text.slot, text.computed));
        if (is_last) batch.jobs.push_back(text.job.get());
    }
    // A pass writes each layer's keys before it reads any, so a text in this same pass may share them.
    pool_.publish(text.pages, text.job->tokens().first(text.computed));
    return engine_.set_pages(text.slot, text.pages.pages);
}

Task<Result<void>> Scheduler::run_batch() {
    Batch batch;
    // Texts that are being read go before prompts, which fill what is left.
    for (Text& text : running_) {
        if (text.lacking() == 1) LW_CO_TRY(schedule(text, batch));
    }
    for (Text& text : running_) {
        if (text.lacking() > 1) LW_CO_TRY(schedule(text, batch));
    }
    while (batch.size() < capacity().batch && admit_next()) LW_CO_TRY(schedule(running_.back(), batch));
    if (batch.size() == 0) co_return {};
    update_gauges();

    std::vector<Step> steps = std::move(batch.outputs);
    steps.append_range(batch.others);
    const std::vector<Token> drawn =
        LW_CO_TRY(co_await engine_.run_async(steps, static_cast<std::uint32_t>(batch.jobs.size())));
    ++activity_.passes;
    for (std::uint32_t output = 0; output < drawn.size(); ++output) {
        Job& job = *batch.jobs[output];
        Job::Logits logits;
        if (job.needs_logits(drawn[output])) logits = co_await engine_.logits_async(output);
        job.advance(drawn[output], logits);
    }
    co_return {};
}

Task<Result<void>> Scheduler::run_alone(Text& text, const std::atomic<bool>& is_wanted_elsewhere) {
    Job& job = *text.job;
    const std::size_t reach = (text.pages.pages.size() + pool_.available()) * page_cells - text.computed;
    const auto count = static_cast<std::uint32_t>(std::min<std::size_t>({stint_tokens, job.room(), reach}));
    std::ignore = pool_.grow(text.pages, text.computed + count);
    LW_CO_TRY(engine_.set_pages(text.slot, text.pages.pages));
    const auto take = [&](Token drawn) {
        ++text.computed;
        ++activity_.passes;
        job.advance(drawn, {});
        return !job.has_ended() && !is_wanted_elsewhere;
    };
    LW_CO_TRY(co_await engine_.continue_text_async(job.step(text.slot, text.computed), count, take));
    pool_.publish(text.pages, job.tokens().first(text.computed));
    co_return {};
}

Task<void> Scheduler::step(const std::atomic<bool>& is_wanted_elsewhere) {
    drop_ended();
    make_room();
    const bool is_alone = running_.size() == 1 && running_.front().lacking() == 1 &&
                          running_.front().job->trusts_device() && (waiting_.empty() || free_slots_.empty());
    Task<Result<void>> work = is_alone ? run_alone(running_.front(), is_wanted_elsewhere) : run_batch();
    if (const Result<void> outcome = co_await work; !outcome) {
        for (const Text& text : running_) text.job->channel()->close(std::unexpected(outcome.error()));
        pool_.forget();
    }
    drop_ended();
    update_gauges();
}

}  // namespace lanewise::llm
