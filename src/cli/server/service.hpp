#pragma once
// What the routes share: the model, the bound on open requests, and the metrics. It knows nothing of HTTP.

#include "cli/server/fault.hpp"
#include "cli/server/metrics.hpp"
#include "llm/model/loaded_model.hpp"

#include <condition_variable>

namespace lanewise::cli::server {

/// Any thread may use it.
class Service {
public:
    Service(std::shared_ptr<llm::detail::LoadedModel> model, std::string name, std::size_t max_choices);

    [[nodiscard]] llm::detail::LoadedModel& model() const { return *model_; }
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] std::size_t max_choices() const { return max_choices_; }
    [[nodiscard]] Metrics& metrics() { return metrics_; }

    [[nodiscard]] formats::JsonValue description() const;
    [[nodiscard]] std::string report() const;

    /// Holds places in the queue until it is dropped.
    using Ticket = std::shared_ptr<void>;
    Answer<Ticket> admit(std::size_t choices);

    /// Admits no more, and returns when no ticket is left.
    void drain();
    [[nodiscard]] bool is_draining() const;

private:
    std::shared_ptr<llm::detail::LoadedModel> model_;
    std::string name_;
    std::size_t max_choices_;
    std::int64_t created_;
    Metrics metrics_;
    mutable std::mutex mutex_;
    std::condition_variable emptied_;
    std::size_t open_choices_ = 0;
    bool is_draining_ = false;
};

}  // namespace lanewise::cli::server
