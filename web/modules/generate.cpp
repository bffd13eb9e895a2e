// What generate.js calls. The page has one model, and one text at a time.

#include <lanewise/llm.hpp>

#include "binding.hpp"
#include "llm/checkpoint/checkpoint.hpp"

#include <algorithm>

namespace lanewise::web {
namespace {

/// A page cannot tell how much memory the GPU has, so the cache is kept small.
constexpr std::uint32_t most_context = 4096;

std::optional<llm::Model> model;
std::optional<llm::Generation> generation;

/// The file is read before a GPU is asked for, so that one which is bad says so in any browser.
Answer load(std::string path) {
    generation.reset();
    model.reset();
    const std::uint32_t context = std::min(LW_CO_TRY(llm::open_checkpoint(path)).config.context, most_context);
    const Device device = LW_CO_TRY(Device::open());
    // The last model's memory is free once its work has ended.
    LW_CO_TRY(co_await device.wait_async());
    model = LW_CO_TRY(llm::Model::load(device, path, {.context = context, .parallel = 1}));
    LW_CO_TRY(co_await device.wait_async());
    co_return val(model->context());
}

/// Gives the prompt's length in tokens.
Answer start(std::string prompt, bool is_chat, unsigned max_tokens, float temperature) {
    if (!model) co_return std::unexpected(Error(ErrorKind::invalid_argument, "no model is loaded"));
    const llm::Message messages[] = {{"user", prompt}};
    std::vector<llm::Token> tokens = LW_CO_TRY(is_chat ? model->encode_chat(messages) : model->encode(prompt));
    generation = LW_CO_TRY(
        model->generate(std::move(tokens), {.sampling = {.temperature = temperature}, .max_tokens = max_tokens}));
    co_return val(generation->usage().prompt_tokens);
}

/// `{text, token}`, or null at the end.
Answer next() {
    if (!generation) co_return val::null();
    const std::optional<llm::Piece> piece = LW_CO_TRY(co_await generation->next_async());
    if (!piece) co_return val::null();
    val given = val::object();
    given.set("text", piece->text);
    if (piece->token) given.set("token", *piece->token);
    co_return given;
}

void stop() {
    if (generation) generation->cancel();
}

EMSCRIPTEN_BINDINGS(generate) {
    expose<describe_device>("describeDevice");
    expose<load>("load");
    expose<start>("start");
    expose<next>("next");
    emscripten::function("stop", &stop);
}

}  // namespace
}  // namespace lanewise::web
