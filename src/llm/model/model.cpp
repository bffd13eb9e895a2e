#include <lanewise/llm.hpp>

#include "llm/model/loaded_model.hpp"
#include "runtime/host/event_loop.hpp"
#include "runtime/host/spare_threads.hpp"

#include <tuple>

namespace lanewise::llm {
namespace {

/// Suspends until the channel has something, on a spare thread. It does nothing where there is none to be had.
struct NextOnSpareThread {
    [[nodiscard]] bool await_ready() const { return channel->is_ready({}); }
    [[nodiscard]] bool await_suspend(std::coroutine_handle<> coroutine) const {
        return host::run_on_spare_thread([waited = channel, awaiter = std::weak_ptr(life), coroutine] {
            std::ignore = waited->wait();
            if (!awaiter.expired()) coroutine.resume();
        });
    }
    void await_resume() const {}

    std::shared_ptr<detail::Channel> channel;
    std::shared_ptr<void> life = std::make_shared<bool>();
};

Task<Result<std::optional<Piece>>> next_of(std::shared_ptr<detail::Channel> channel) {
    co_await host::Until([&] { return channel->is_ready({}); });
    co_await NextOnSpareThread{channel};
    co_return channel->next();
}

}  // namespace

Generation::Generation(std::shared_ptr<detail::LoadedModel> model, std::shared_ptr<detail::Channel> channel)
    : model_(std::move(model)), channel_(std::move(channel)) {}

Generation& Generation::operator=(Generation&& other) noexcept {
    Generation taken(std::move(other));
    std::swap(model_, taken.model_);
    std::swap(channel_, taken.channel_);
    return *this;
}

Generation::~Generation() {
    if (channel_) channel_->cancel();
}

Result<std::optional<Piece>> Generation::next() { return channel_->next(); }
Task<Result<std::optional<Piece>>> Generation::next_async() { return next_of(channel_); }
bool Generation::is_ready(std::chrono::milliseconds patience) const { return channel_->is_ready(patience); }
void Generation::cancel() { channel_->cancel(); }
std::optional<Ending> Generation::ending() const { return channel_->ending(); }
Usage Generation::usage() const { return channel_->usage(); }

Result<Model> Model::load(const Device& device, std::string_view name, const ModelOptions& options) {
    return Model(
        LW_TRY(detail::LoadedModel::load(device, LW_TRY(ModelSource::open(name, options)), engine_options(options))));
}

std::uint32_t Model::context() const { return loaded_->capacity().context; }

Result<std::vector<Token>> Model::encode(std::string_view text) const {
    return encode_prompt(loaded_->tokenizer(), text);
}

Result<std::vector<Token>> Model::encode_chat(std::span<const Message> messages) const {
    formats::JsonValue::Array listed;
    for (const auto& [role, content] : messages) listed.push_back(make_message(role, content));
    return LW_TRY(LW_TRY(loaded_->chat())->prompt({LW_TRY(read_messages(listed))})).tokens;
}

Result<Generation> Model::generate(std::vector<Token> prompt, const GenerationOptions& options) const {
    return loaded_->start({.prompt = std::move(prompt), .options = options});
}

}  // namespace lanewise::llm
