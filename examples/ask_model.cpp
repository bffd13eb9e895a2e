// Asks a chat model one question, and prints the answer as it comes.
//
//     ask_model HuggingFaceTB/SmolLM2-135M-Instruct "Why is the sky blue?"

#include <lanewise/llm.hpp>

#include <cstdio>

namespace lw = lanewise;

lw::Result<void> ask(const char* name, const char* question) {
    const auto model = LW_TRY(lw::llm::Model::load(LW_TRY(lw::Device::open()), name));
    const std::vector<lw::llm::Message> messages{{"user", question}};
    auto answer =
        LW_TRY(model.generate(LW_TRY(model.encode_chat(messages)), {.sampling = {.temperature = 0}, .max_tokens = 64}));
    while (const auto piece = LW_TRY(answer.next())) {
        std::fputs(piece->text.c_str(), stdout);
        std::fflush(stdout);
    }
    std::puts("");
    return {};
}

int main(int count, char** arguments) {
    if (count != 3) {
        std::fputs("usage: ask_model MODEL QUESTION\n", stderr);
        return 2;
    }
    const auto outcome = ask(arguments[1], arguments[2]);
    if (!outcome) std::fprintf(stderr, "error: %s\n", outcome.error().message().c_str());
    return outcome ? 0 : 1;
}
