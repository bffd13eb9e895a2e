#include "llm/model/loaded_model.hpp"

#include "formats/mapped_file.hpp"
#include "llm/hub/hub.hpp"
#include "message/message.hpp"

namespace lanewise::llm {

Result<ModelSource> ModelSource::open(std::string_view name, const ModelOptions& options) {
    const auto path = LW_TRY(locate_model(name));
    ModelSource source{std::string(name), LW_TRY(open_checkpoint(path))};
    source.tokenizer = LW_TRY(open_tokenizer(
        options.tokenizer.empty() ? path : LW_TRY(locate_model(options.tokenizer, ModelParts::tokenizer))));
    source.chat = source.tokenizer->chat();
    if (!options.chat_template.empty()) {
        const auto file = LW_TRY(formats::MappedFile::open(options.chat_template));
        if (file.bytes().empty()) return failure(ErrorKind::bad_data, "{}: the chat template is empty", file.name());
        source.chat.chat_template = file.characters();
        source.chat.tool_template.clear();
        source.chat.source = file.name();
    }
    return source;
}

Result<std::vector<Token>> encode_prompt(const Tokenizer& tokenizer, std::string_view words) {
    std::vector<Token> tokens = LW_TRY(tokenizer.encode(words));
    if (const auto start = tokenizer.start_token(); start && (tokenizer.adds_start_token() || tokens.empty())) {
        tokens.insert(tokens.begin(), *start);
    }
    return tokens;
}

EngineOptions engine_options(const ModelOptions& options) {
    EngineOptions engine{options.context, options.parallel, options.cache_tokens};
    if (options.cache_type == CacheType::f32) engine.cache_format = CacheFormat::f32;
    if (options.cache_type == CacheType::f16) engine.cache_format = CacheFormat::f16;
    if (options.cache_type == CacheType::q8) engine.cache_format = CacheFormat::q8;
    return engine;
}

namespace detail {

Result<std::shared_ptr<LoadedModel>> LoadedModel::load(const Device& device, const ModelSource& source,
                                                       const EngineOptions& options) {
    Result<Engine> engine = Engine::load(device, source.checkpoint, options);
    if (!engine) return failure(engine.error().kind(), "{}: {}", source.name, engine.error().message());
    return std::make_shared<LoadedModel>(source, std::move(*engine));
}

LoadedModel::LoadedModel(const ModelSource& source, Engine engine)
    : lexicon_(source.tokenizer, source.checkpoint.config), chat_settings_(source.chat), worker_(std::move(engine)) {}

Result<const ChatFormat*> LoadedModel::chat() const {
    std::call_once(has_chat_, [&] {
        chat_ = std::make_unique<Result<ChatFormat>>(ChatFormat::create(tokenizer(), chat_settings_));
    });
    return chat_->transform([](const ChatFormat& format) { return &format; });
}

Result<Generation> LoadedModel::start(Order order) {
    std::unique_ptr<Job> job = LW_TRY(Job::create(std::move(order), lexicon_, capacity().context));
    Generation generation(shared_from_this(), job->channel());
    worker_.add(std::move(job));
    return generation;
}

}  // namespace detail
}  // namespace lanewise::llm
