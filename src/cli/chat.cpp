// lanewise chat: a conversation with a language model, in the terminal.

#include "cli/chat/console.hpp"
#include "cli/model_flags.hpp"
#include "llm/chat/reply_parser.hpp"
#include "llm/model/loaded_model.hpp"
#include "message/message.hpp"

#include <memory>

namespace lanewise::cli {
namespace {

using formats::JsonValue;

constexpr std::chrono::milliseconds interrupt_delay{30};
constexpr std::string_view guide =
    "Ctrl-C stops an answer. End a line with \\ to go on in the next.\n"
    "/undo takes back the last exchange, /clear starts again, and /exit or Ctrl-D leaves.\n";

struct ChatSettings {
    ModelFlags model{.options = {.parallel = 1}};
    SamplingFlags sampling{.min_p = 0.05};
    std::string system;
    std::uint64_t max_tokens = not_given;
};

class Session {
public:
    Session(llm::detail::LoadedModel& model, const llm::ChatFormat& format, llm::GenerationOptions options,
            const std::string& system)
        : model_(model), format_(format), options_(std::move(options)), kept_(system.empty() ? 0 : 1) {
        if (!system.empty()) messages_.push_back(llm::make_message("system", system));
    }

    void clear() { messages_.resize(kept_); }
    void undo() { messages_.resize(std::max(messages_.size(), kept_ + 2) - 2); }

    /// What was shown of an answer stays in the conversation. If there was none, neither does the question.
    Result<void> answer(const std::string& question) {
        messages_.push_back(llm::make_message("user", question));
        std::string reply;
        const Result<void> outcome = stream_reply(reply);
        if (!outcome && reply.empty()) {
            messages_.pop_back();
        } else {
            messages_.push_back(llm::make_message("assistant", reply));
        }
        return outcome;
    }

private:
    [[nodiscard]] std::unexpected<Error> outgrown() const {
        return failure(
            ErrorKind::invalid_argument,
            "the conversation has outgrown the context of {} tokens; use /undo or /clear, or a larger --context",
            model_.capacity().context);
    }

    Result<void> stream_reply(std::string& reply) {
        llm::ChatPrompt prompt = LW_TRY(format_.prompt({messages_}));
        if (prompt.tokens.size() > model_.capacity().context) return outgrown();
        options_.stop = std::move(prompt.stop);
        llm::Generation generation =
            LW_TRY(model_.start({std::move(prompt.tokens), options_, llm::reply_markers, true}));

        llm::ReplyParser parser(prompt.is_thinking, {});
        bool has_thought = false;
        const auto show = [&](const llm::ReplyParts& parts) {
            Console::show_aside(parts.thought);
            has_thought |= !parts.thought.empty();
            if (!parts.content.empty() && std::exchange(has_thought, false)) Console::show_aside("\n\n");
            Console::show(parts.content);
            reply += parts.content;
        };
        Result<std::optional<llm::Piece>> piece = llm::Piece{};
        while (piece && *piece) {
            show(parser.push(std::exchange((*piece)->text, {})));
            if (Console::take_interrupt()) generation.cancel();
            if (generation.is_ready(interrupt_delay)) piece = generation.next();
        }
        show(parser.finish());
        Console::show("\n");
        LW_TRY(piece);
        if (generation.ending() == llm::Ending::context_full) return outgrown();
        if (generation.ending() == llm::Ending::cancelled) Console::show_aside("(stopped)\n");
        return {};
    }

    llm::detail::LoadedModel& model_;
    const llm::ChatFormat& format_;
    llm::GenerationOptions options_;
    std::size_t kept_;  ///< The messages that `clear` leaves.
    JsonValue::Array messages_;
};

Result<void> converse(Session& session) {
    Console console;
    if (console.is_interactive()) Console::show_aside(guide);
    for (auto message = console.read_message(); message && message != "/exit" && message != "/quit";
         message = console.read_message()) {
        if (message == "/clear") {
            session.clear();
        } else if (message == "/undo") {
            session.undo();
        } else if (message == "/help") {
            Console::show_aside(guide);
        } else if (!message->empty()) {
            const Result<void> outcome = session.answer(*message);
            if (!console.is_interactive()) LW_TRY(outcome);
            if (!outcome) Console::show_aside(text("error: {}\n", outcome.error().message()));
            if (console.is_interactive()) Console::show("\n");
        }
    }
    return {};
}

Result<void> chat(const ChatSettings& options) {
    const llm::GenerationOptions generation{LW_TRY(options.sampling.sampling()), token_limit(options.max_tokens)};
    const Device device = LW_TRY(Device::open(options.model.device));
    const llm::ModelOptions settings = options.model.model_options();
    const auto model = LW_TRY(llm::detail::LoadedModel::load(
        device, LW_TRY(llm::ModelSource::open(options.model.name, settings)), llm::engine_options(settings)));
    const llm::ChatFormat& format = *LW_TRY(model->chat());
    Console::show_aside(text("{} on {}, with a context of {} tokens\n", options.model.name, device.info().name,
                             model->capacity().context));
    if (!format.has_own_template())
        Console::show_aside("The model has no chat template, so it may not have been trained to converse.\n");
    Session session(*model, format, generation, options.system);
    return converse(session);
}

}  // namespace

Command chat_command() {
    const auto options = std::make_shared<ChatSettings>();
    std::vector<Option> flags = options->model.flags_for_chat();
    flags.push_back({"--system", "The system message", &options->system});
    flags.push_back({"--max-tokens", "Stop an answer after this many tokens (default: what the context holds)",
                     &options->max_tokens});
    flags.append_range(options->sampling.flags());
    return {"chat", "Talk with a language model in the terminal", std::move(flags),
            [options] { return chat(*options); }, std::string(guide)};
}

}  // namespace lanewise::cli
