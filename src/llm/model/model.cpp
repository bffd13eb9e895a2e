#include <lanewise/llm.hpp>

#include "llm/model/loaded_model.hpp"

namespace lanewise::llm {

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
