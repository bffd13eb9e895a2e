#include "cli/server/request.hpp"

#include "cli/server/fields.hpp"
#include "llm/chat/reply_parser.hpp"
#include "llm/generation/sampler.hpp"

#include <algorithm>
#include <charconv>

namespace lanewise::cli::server {
namespace {

using formats::JsonValue;
using Prompts = std::vector<std::vector<llm::Token>>;

constexpr std::uint32_t usual_text_tokens = 16;
constexpr std::size_t max_tools = 128;

std::vector<std::pair<llm::Token, float>> read_logit_bias(Fields& fields) {
    std::vector<std::pair<llm::Token, float>> biases;
    const auto* given = fields.get<JsonValue::Object>("logit_bias", "an object");
    for (const auto& [key, value] :
         given != nullptr ? std::span(*given) : std::span<const JsonValue::Object::value_type>()) {
        llm::Token token = 0;
        const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), token);
        const double bias = value.number().value_or(NAN);
        if (error == std::errc() && end == key.data() + key.size() && std::abs(bias) <= 100) {
            biases.emplace_back(token, bias);
        } else {
            fields.refuse("logit_bias", "must map token ids to numbers from -100 to 100");
        }
    }
    return biases;
}

llm::Sampling read_sampling(Fields& fields) {
    llm::Sampling sampling{
        .logit_bias = read_logit_bias(fields),
        .repetition_penalty =
            fields.number(fields["repeat_penalty"].is_null() ? "repetition_penalty" : "repeat_penalty", 0.01, 100)
                .value_or(1),
        .frequency_penalty = fields.number("frequency_penalty", -2, 2).value_or(0),
        .presence_penalty = fields.number("presence_penalty", -2, 2).value_or(0),
        .temperature = fields.number("temperature", 0, 100).value_or(1),
        .top_k = fields["top_k"] == -1 ? 0 : fields.count("top_k").value_or(0),
        .top_p = fields.number("top_p", 0, 1).value_or(1),
        .min_p = fields.number("min_p", 0, 1).value_or(0),
    };
    // Clients of llama.cpp ask for a random seed with -1.
    if (const auto* seed = fields.get<std::int64_t>("seed", "a whole number below 2^63");
        seed != nullptr && *seed != -1) {
        sampling.seed = static_cast<std::uint64_t>(*seed);
    }
    return sampling;
}

std::vector<std::string> read_stops(Fields& fields) {
    if (const auto* one = fields["stop"].as<std::string>())
        return one->empty() ? std::vector<std::string>{} : std::vector{*one};
    std::vector<std::string> stops;
    const auto* given = fields.get<JsonValue::Array>("stop", "a string or an array of strings");
    for (const JsonValue& stop : given != nullptr ? std::span(*given) : std::span<const JsonValue>()) {
        if (stop.as<std::string>() == nullptr) fields.refuse("stop", "must be a string or an array of strings");
        if (const auto* words = stop.as<std::string>(); words != nullptr && !words->empty()) stops.push_back(*words);
    }
    return stops;
}

std::string read_schema(Fields& fields) {
    if (fields.get<JsonValue::Object>("response_format", "an object") == nullptr) return {};
    const JsonValue& type = fields["response_format.type"];
    if (type == "text") return {};
    if (type == "json_object")
        return fields["response_format.schema"].is_null() ? R"({"type":"object"})"
                                                          : fields["response_format.schema"].dump();
    if (type != "json_schema") fields.refuse("response_format.type", "must be text, json_object or json_schema");
    const JsonValue& schema = fields["response_format.json_schema.schema"];
    if (schema.is_null()) fields.refuse("response_format.json_schema.schema", "is required");
    return schema.dump();
}

llm::GenerationOptions read_options(Fields& fields) {
    const bool has_new_limit = !fields["max_completion_tokens"].is_null();
    return {.sampling = read_sampling(fields),
            .max_tokens = fields.count(has_new_limit ? "max_completion_tokens" : "max_tokens"),
            .stop = read_stops(fields),
            .json_schema = read_schema(fields),
            .ignores_end_token = fields.flag("ignore_eos")};
}

JsonValue::Array read_tools(Fields& fields) {
    if (!fields["functions"].is_null()) fields.refuse("functions", "is not supported; use 'tools'");
    const auto* tools = fields.get<JsonValue::Array>("tools", "an array");
    if (tools == nullptr) return {};
    const auto is_sound = [](const JsonValue& tool) {
        const JsonValue& parameters = tool["function"]["parameters"];
        return tool["type"] == "function" && tool["function"]["name"].as<std::string>() != nullptr &&
               (parameters.is_null() || parameters.as<JsonValue::Object>() != nullptr);
    };
    if (tools->size() > max_tools || !std::ranges::all_of(*tools, is_sound)) {
        fields.refuse(
            "tools",
            text("must be at most {} functions, each with a 'name' and any 'parameters' as an object", max_tools));
    }
    return *tools;
}

/// Leaves the tools that may be called, and says whether one must be.
bool apply_tool_choice(Fields& fields, JsonValue::Array& tools) {
    const JsonValue& choice = fields["tool_choice"];
    if (choice == "none") tools.clear();
    if (choice.is_null() || choice == "auto" || choice == "none") return false;
    if (choice != "required")
        std::erase_if(tools,
                      [&](const JsonValue& tool) { return tool["function"]["name"] != choice["function"]["name"]; });
    if (tools.empty())
        fields.refuse("tool_choice", "must be none or auto, or with 'tools', required or one of their functions");
    return true;
}

Answer<Prompts> read_chat(Fields& fields, const llm::ChatFormat& format, Request& request,
                          llm::GenerationOptions& options) {
    const std::optional<std::uint32_t> likeliest = fields.count("top_logprobs", 0, llm::max_likeliest);
    if (fields.flag("logprobs") || likeliest.value_or(0) != 0) options.log_probabilities = likeliest.value_or(0);
    const auto* messages = fields.get<JsonValue::Array>("messages", "an array");
    if (messages == nullptr) fields.refuse("messages", "is required");
    const auto* variables = fields.get<JsonValue::Object>("chat_template_kwargs", "an object");
    request.tools = read_tools(fields);
    const bool must_call = apply_tool_choice(fields, request.tools);
    request.calls_once = !fields["parallel_tool_calls"].is_null() && !fields.flag("parallel_tool_calls");
    if (const auto& fault = fields.fault()) return std::unexpected(*fault);

    const auto kind = must_call                     ? llm::ReplyKind::tool_call
                      : options.json_schema.empty() ? llm::ReplyKind::free
                                                    : llm::ReplyKind::json;
    if (must_call) options.json_schema = llm::tool_call_schema(request.tools, format.arguments_key()).dump();
    auto prompt = llm::read_messages(*messages).and_then([&](JsonValue::Array read) {
        return format.prompt({std::move(read), request.tools, variables != nullptr ? *variables : JsonValue::Object{}},
                             kind);
    });
    if (!prompt) return std::unexpected(Fault::of_request(prompt.error(), "messages"));
    request.is_thinking = prompt->is_thinking;
    if (kind == llm::ReplyKind::free) options.stop.append_range(prompt->stop);
    return Prompts{std::move(prompt->tokens)};
}

std::vector<llm::Token> read_prompt(Fields& fields, const JsonValue& given, const llm::Tokenizer& tokenizer) {
    if (const auto* words = given.as<std::string>()) {
        auto tokens = llm::encode_prompt(tokenizer, *words);
        if (!tokens) fields.refuse("prompt", text("cannot be encoded: {}", tokens.error().message()));
        return std::move(tokens).value_or(std::vector<llm::Token>{});
    }
    const auto is_token = [](const JsonValue& id) {
        return id.as<std::int64_t>() != nullptr && std::in_range<llm::Token>(*id.as<std::int64_t>());
    };
    const auto* ids = given.as<JsonValue::Array>();
    std::vector<llm::Token> tokens;
    if (ids == nullptr || !std::ranges::all_of(*ids, is_token)) {
        fields.refuse("prompt", "must be a string, an array of token ids, or an array of either");
    } else {
        for (const JsonValue& id : *ids) tokens.push_back(static_cast<llm::Token>(*id.as<std::int64_t>()));
    }
    return tokens;
}

Answer<Prompts> read_text(Fields& fields, const llm::Tokenizer& tokenizer, Request& request,
                          llm::GenerationOptions& options) {
    options.max_tokens = options.max_tokens.value_or(usual_text_tokens);
    options.log_probabilities = fields.count("logprobs", 0, llm::max_likeliest);
    request.echoes = fields.flag("echo");
    if (request.echoes && options.log_probabilities)
        fields.refuse("echo", "cannot be used with 'logprobs': the prompt's tokens are not scored");
    if (!fields["suffix"].is_null() && fields["suffix"] != "") fields.refuse("suffix", "is not supported");
    if (fields.count("best_of").value_or(1) > request.choices_per_prompt) fields.refuse("best_of", "is not supported");

    const auto* list = fields["prompt"].as<JsonValue::Array>();
    const bool is_several = list != nullptr && !list->empty() && !list->front().number();
    const std::span<const JsonValue> given = is_several ? std::span(*list) : std::span(&fields["prompt"], 1);
    if (given.size() * request.choices_per_prompt > max_choices)
        fields.refuse("prompt", text("and 'n' ask for more than {} choices", max_choices));
    Prompts prompts;
    for (const JsonValue& prompt : given) {
        if (!fields.fault()) prompts.push_back(read_prompt(fields, prompt, tokenizer));
    }
    if (const auto& fault = fields.fault()) return std::unexpected(*fault);
    return prompts;
}

}  // namespace

Answer<Request> read_request(Route route, std::string_view body, const llm::detail::LoadedModel& model) {
    const Result<JsonValue> json = JsonValue::parse(body, "the request");
    if (!json) return std::unexpected(Fault{400, json.error().message()});
    if (json->as<JsonValue::Object>() == nullptr)
        return std::unexpected(Fault{400, "the request must be a JSON object"});
    const Result<const llm::ChatFormat*> format = model.chat();
    if (!format) return std::unexpected(Fault{500, format.error().message()});

    Fields fields(*json);
    Request request{.route = route,
                    .choices_per_prompt = fields.count("n", 1, max_choices).value_or(1),
                    .streams = fields.flag("stream"),
                    .streams_usage = fields.flag("stream_options.include_usage")};
    llm::GenerationOptions options = read_options(fields);
    const bool is_chat = route == Route::chat;
    const Answer<Prompts> prompts = is_chat ? read_chat(fields, **format, request, options)
                                            : read_text(fields, model.tokenizer(), request, options);
    if (!prompts) return std::unexpected(prompts.error());

    for (const std::vector<llm::Token>& prompt : *prompts) {
        if (const std::uint32_t context = model.capacity().context; prompt.size() > context) {
            return std::unexpected(
                Fault{400, text("the prompt has {} tokens, and the model's context holds {}", prompt.size(), context),
                      is_chat ? "messages" : "prompt", "context_length_exceeded"});
        }
        for (std::uint32_t choice = 0; choice < request.choices_per_prompt; ++choice) {
            llm::Order& order = request.orders.emplace_back(prompt, options);
            if (auto& seed = order.options.sampling.seed) *seed += choice;
            if (is_chat) order.shown_controls = llm::reply_markers;
            order.starts_text = is_chat;
        }
    }
    return request;
}

}  // namespace lanewise::cli::server
