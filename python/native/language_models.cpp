#include <lanewise/llm.hpp>

#include "native/devices.hpp"

#include <nanobind/stl/tuple.h>

namespace lanewise::python {
namespace {

using Scored = std::pair<llm::Token, float>;

llm::Model load_model(const Device& device, const std::string& name, std::uint32_t context, std::uint32_t parallel,
                      std::uint32_t cache_tokens, std::uint8_t cache_type, const std::string& tokenizer,
                      const std::string& chat_template) {
    const llm::ModelOptions options{context,   parallel,     cache_tokens, static_cast<llm::CacheType>(cache_type % 4),
                                    tokenizer, chat_template};
    return interruptibly([=] { return llm::Model::load(device, name, options); });
}

/// From the fields of Python's Options.
llm::GenerationOptions options_of(nb::handle given) {
    llm::GenerationOptions options;
    const auto take = [&]<class T>(const char* name, T& field) {
        if (nb::hasattr(given, name) && !nb::try_cast(given.attr(name), field))
            refuse("InvalidArgumentError", text("{} cannot be {:.80}", name, nb::repr(given.attr(name)).c_str()));
    };
    llm::Sampling& sampling = options.sampling;
    take("logit_bias", sampling.logit_bias);
    take("repetition_penalty", sampling.repetition_penalty);
    take("repetition_window", sampling.repetition_window);
    take("frequency_penalty", sampling.frequency_penalty);
    take("presence_penalty", sampling.presence_penalty);
    take("temperature", sampling.temperature);
    take("top_k", sampling.top_k);
    take("top_p", sampling.top_p);
    take("min_p", sampling.min_p);
    take("seed", sampling.seed);
    take("max_tokens", options.max_tokens);
    take("stop", options.stop);
    take("json_schema", options.json_schema);
    take("log_probabilities", options.log_probabilities);
    take("ignores_end_token", options.ignores_end_token);
    return options;
}

std::optional<std::tuple<nb::bytes, std::optional<llm::Token>, float, std::vector<Scored>>> next_piece(
    llm::Generation& generation) {
    wait_until([&](auto patience) { return generation.is_ready(patience); });
    const std::optional<llm::Piece> piece = without_gil([&] { return generation.next(); });
    if (!piece) return std::nullopt;
    std::vector<Scored> likeliest;
    likeliest.reserve(piece->likeliest.size());
    for (const auto [token, score] : piece->likeliest) likeliest.emplace_back(token, score);
    return std::tuple(nb::bytes(piece->text.data(), piece->text.size()), piece->token, piece->log_probability,
                      likeliest);
}

}  // namespace

void bind_language_models(nb::module_& module) {
    nb::class_<llm::Generation>(module, "Generation")
        .def("next", &next_piece)
        .def("cancel", &llm::Generation::cancel)
        .def("ending",
             [](const llm::Generation& self) {
                 return self.ending().transform([](auto why) { return static_cast<int>(why); });
             })
        .def("usage", [](const llm::Generation& self) {
            const llm::Usage usage = self.usage();
            return std::tuple(usage.prompt_tokens, usage.reused_tokens, usage.new_tokens);
        });
    nb::class_<llm::Model>(module, "Model")
        .def(nb::new_(&load_model), "device"_a, "name"_a, "context"_a, "parallel"_a, "cache_tokens"_a, "cache_type"_a,
             "tokenizer"_a, "chat_template"_a)
        .def("context", &llm::Model::context)
        .def(
            "encode",
            [](const llm::Model& self, const std::string& words) {
                return without_gil([&] { return self.encode(words); });
            },
            "text"_a)
        .def(
            "encode_chat",
            [](const llm::Model& self, const std::vector<std::pair<std::string, std::string>>& given) {
                std::vector<llm::Message> messages;
                messages.reserve(given.size());
                for (const auto& [role, content] : given) messages.emplace_back(role, content);
                return without_gil([&] { return self.encode_chat(messages); });
            },
            "messages"_a)
        .def(
            "generate",
            [](const llm::Model& self, const std::vector<llm::Token>& prompt, nb::handle given) {
                const llm::GenerationOptions options = options_of(given);
                return without_gil([&] { return self.generate(prompt, options); });
            },
            "prompt"_a, "options"_a);
}

}  // namespace lanewise::python
