// Prints the 64 tokens with which a model goes on from a prompt, at temperature 0.

#include <lanewise/llm.hpp>

#include <cstdio>

namespace lw = lanewise;

lw::Result<void> go_on(const char* name, const char* prompt) {
    const auto model = LW_TRY(lw::llm::Model::load(LW_TRY(lw::Device::open()), name));
    auto story =
        LW_TRY(model.generate(LW_TRY(model.encode(prompt)), {.sampling = {.temperature = 0}, .max_tokens = 64}));
    while (const auto piece = LW_TRY(story.next())) std::fputs(piece->text.c_str(), stdout);
    return {};
}

int main(int count, char** arguments) {
    if (count != 3) return 2;
    const auto outcome = go_on(arguments[1], arguments[2]);
    if (!outcome) std::fprintf(stderr, "error: %s\n", outcome.error().message().c_str());
    return outcome ? 0 : 1;
}
