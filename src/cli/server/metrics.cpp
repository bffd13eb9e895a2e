#include "cli/server/metrics.hpp"

#include "message/message.hpp"

namespace lanewise::cli::server {

void Metrics::count_reply(std::string_view route, int status) {
    const std::scoped_lock lock(mutex_);
    ++replies_[{std::string(route), status}];
}

void Metrics::time_first_token(double seconds) {
    const std::scoped_lock lock(mutex_);
    for (std::size_t index = 0; index < waits_.size(); ++index)
        waits_[index] += index == bounds.size() || seconds <= bounds[index];
    waited_ += seconds;
}

std::string Metrics::report(const llm::Activity& activity, const llm::Capacity& capacity,
                            std::size_t open_choices) const {
    std::string out;
    const auto head = [&](std::string_view name, std::string_view type, std::string_view help) {
        out += text("# HELP lanewise_{0} {2}\n# TYPE lanewise_{0} {1}\n", name, type, help);
    };
    const auto number = [&](std::string_view name, std::uint64_t value, std::string_view help) {
        head(name, name.ends_with("_total") ? "counter" : "gauge", help);
        out += text("lanewise_{} {}\n", name, value);
    };
    number("requests_open", open_choices, "Choices that have been accepted and are not yet sent.");
    number("requests_running", activity.running, "Choices that are being computed.");
    number("requests_waiting", activity.waiting, "Choices that wait for a place or for room in the cache.");
    number("requests_abandoned_total", abandoned, "Requests whose client left.");
    number("prompt_tokens_total", prompt_tokens, "Tokens of prompts.");
    number("prompt_tokens_cached_total", reused_tokens, "Tokens of prompts that were not computed again.");
    number("generated_tokens_total", new_tokens, "Tokens generated.");
    number("passes_total", activity.passes, "Passes over the model's weights.");
    number("preemptions_total", activity.preemptions, "Times that a choice gave up its part of a full cache.");
    number("cache_tokens", std::uint64_t{capacity.pages} * llm::page_cells, "What the key and value cache holds.");
    number("cache_tokens_used", activity.held_pages * llm::page_cells, "What running choices hold of it.");

    const std::scoped_lock lock(mutex_);
    head("requests_total", "counter", "Replies, by route and status.");
    for (const auto& [key, count] : replies_)
        out += text("lanewise_requests_total{{route=\"{}\",status=\"{}\"}} {}\n", key.first, key.second, count);
    head("first_token_seconds", "histogram", "From accepting a request to its first token.");
    for (std::size_t index = 0; index < waits_.size(); ++index) {
        out += text("lanewise_first_token_seconds_bucket{{le=\"{}\"}} {}\n",
                    index == bounds.size() ? "+Inf" : text("{}", bounds[index]), waits_[index]);
    }
    return out +
           text("lanewise_first_token_seconds_sum {}\nlanewise_first_token_seconds_count {}\n", waited_, waits_.back());
}

}  // namespace lanewise::cli::server
