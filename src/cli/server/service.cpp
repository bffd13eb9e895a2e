#include "cli/server/service.hpp"

#include "message/message.hpp"

#include <ctime>

namespace lanewise::cli::server {

Service::Service(std::shared_ptr<llm::detail::LoadedModel> model, std::string name, std::size_t max_choices)
    : model_(std::move(model)), name_(std::move(name)), max_choices_(max_choices), created_(std::time(nullptr)) {}

formats::JsonValue Service::description() const {
    return formats::JsonValue::Object{{"id", name_},
                                      {"object", "model"},
                                      {"created", created_},
                                      {"owned_by", "lanewise"},
                                      {"context_length", model_->capacity().context}};
}

std::string Service::report() const {
    const std::scoped_lock lock(mutex_);
    return metrics_.report(model_->activity(), model_->capacity(), open_choices_);
}

Answer<Service::Ticket> Service::admit(std::size_t choices) {
    const std::scoped_lock lock(mutex_);
    if (is_draining_) return std::unexpected(Fault{503, "the server is shutting down"});
    if (choices > max_choices_) {
        return std::unexpected(
            Fault{400, text("the request asks for {} choices, and the server holds {}", choices, max_choices_), "n"});
    }
    if (open_choices_ + choices > max_choices_) {
        return std::unexpected(
            Fault{429,
                  text("the server has {} requests open, and holds {}; try again shortly", open_choices_, max_choices_),
                  {},
                  "rate_limit_exceeded"});
    }
    open_choices_ += choices;
    return Ticket(nullptr, [this, choices](void*) {
        const std::scoped_lock held(mutex_);
        open_choices_ -= choices;
        emptied_.notify_all();
    });
}

void Service::drain() {
    std::unique_lock lock(mutex_);
    is_draining_ = true;
    emptied_.wait(lock, [&] { return open_choices_ == 0; });
}

bool Service::is_draining() const {
    const std::scoped_lock lock(mutex_);
    return is_draining_;
}

}  // namespace lanewise::cli::server
