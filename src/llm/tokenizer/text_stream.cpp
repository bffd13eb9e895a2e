#include "llm/tokenizer/text_stream.hpp"

#include <bit>
#include <utility>

namespace lanewise::llm {
namespace {

/// How many bytes at the end of `text` begin a character without completing it.
std::size_t unfinished_length(std::string_view text) {
    for (std::size_t length = 1; length <= 3 && length <= text.size(); ++length) {
        const auto byte = static_cast<unsigned char>(text[text.size() - length]);
        const auto announced = static_cast<std::size_t>(std::countl_one(byte));
        if (announced == 1) continue;
        return byte >= 0xC2 && byte <= 0xF4 && announced > length ? length : 0;
    }
    return 0;
}

}  // namespace

std::string TextStream::push(std::string_view bytes) {
    std::string ready = std::move(held_);
    ready += bytes;
    const std::size_t whole = ready.size() - unfinished_length(ready);
    held_ = ready.substr(whole);
    ready.resize(whole);
    return ready;
}

std::string TextStream::finish() { return std::exchange(held_, {}); }

}  // namespace lanewise::llm
