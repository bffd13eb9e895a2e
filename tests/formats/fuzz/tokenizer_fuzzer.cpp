// A tokenizer.json, a GGUF vocabulary or a llama2.c tokenizer, and then a text through it.

#include "input_file.hpp"
#include "llm/tokenizer/gguf_vocabulary.hpp"
#include "llm/tokenizer/text_stream.hpp"
#include "llm/tokenizer/tokenizer.hpp"
#include "sections.hpp"

#include <cstdlib>

namespace {

using namespace lanewise;

void check_ids(const llm::Tokenizer& tokenizer, std::span<const std::uint32_t> ids) {
    llm::TextStream stream;
    std::string whole;
    std::string streamed;
    for (const std::uint32_t id : ids) {
        if (id >= tokenizer.size()) std::abort();
        const std::string_view piece = tokenizer.piece(id, whole.empty());
        whole += piece;
        streamed += stream.push(piece);
    }
    if (streamed + stream.finish() != whole) std::abort();
}

}  // namespace

/// The sections are the file, the text and a tokenizer_config.json.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const auto [file, text, settings] = test::sections<3>(data, size);
    test::input_file("tokenizer_config.json", settings.empty() ? "{}" : settings);
    const auto path = test::input_file("tokenizer", file);
    const auto opened = llm::open_tokenizer(path);
    if (!opened) return 0;

    const llm::Tokenizer& tokenizer = **opened;
    check_ids(tokenizer, tokenizer.stop_tokens());
    if (const auto ids = tokenizer.encode(text)) check_ids(tokenizer, *ids);
    const llm::MarkedText prompt{std::string(text), {{0, text.size() / 3}, {text.size() / 2, text.size()}}};
    if (const auto ids = tokenizer.encode(prompt)) check_ids(tokenizer, *ids);
    // One large id makes a vocabulary of millions, which takes seconds to convert.
    if (tokenizer.size() <= size) std::ignore = llm::gguf_vocabulary(path, tokenizer.size() + 1);
    return 0;
}
