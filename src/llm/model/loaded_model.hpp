#pragma once
// What stands behind a Model. The commands use it directly, for what the public interface leaves out.

#include <lanewise/llm.hpp>

#include "llm/chat/chat_format.hpp"
#include "llm/generation/worker.hpp"

namespace lanewise::llm {

/// A model's files, opened. Needs no device.
struct ModelSource {
    std::string name;
    Checkpoint checkpoint;
    std::shared_ptr<const Tokenizer> tokenizer;
    ChatSettings chat;

    /// Downloads what it must.
    static Result<ModelSource> open(std::string_view name, const ModelOptions& options);
};

/// Plain text, after the start token if the model wants one or there is no text.
Result<std::vector<Token>> encode_prompt(const Tokenizer& tokenizer, std::string_view words);

EngineOptions engine_options(const ModelOptions& options);

namespace detail {

class LoadedModel : public std::enable_shared_from_this<LoadedModel> {
public:
    static Result<std::shared_ptr<LoadedModel>> load(const Device& device, const ModelSource& source,
                                                     const EngineOptions& options);
    LoadedModel(const ModelSource& source, Engine engine);

    [[nodiscard]] const Tokenizer& tokenizer() const { return lexicon_.tokenizer(); }
    [[nodiscard]] const Capacity& capacity() const { return worker_.capacity(); }
    [[nodiscard]] const Activity& activity() const { return worker_.activity(); }
    /// Compiled when first asked for, so a template that cannot be is an error only then.
    [[nodiscard]] Result<const ChatFormat*> chat() const;

    Result<Generation> start(Order order);

private:
    Lexicon lexicon_;
    ChatSettings chat_settings_;
    mutable std::once_flag has_chat_;
    mutable std::unique_ptr<const Result<ChatFormat>> chat_;
    Worker worker_;
};

}  // namespace detail
}  // namespace lanewise::llm
