#pragma once
// Text to token ids and back. Needs no device.

#include <lanewise/result.hpp>

#include "llm/tokenizer/marked_text.hpp"

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::llm {

struct ChatSettings {
    /// The default template, and the one named "tool_use". Each may be empty.
    std::string chat_template, tool_template;
    std::string source;  ///< The file that the templates came from, or would have come from.
    /// What a template knows as bos_token and eos_token.
    std::string start_text, end_text;
};

class Tokenizer {
public:
    virtual ~Tokenizer() = default;

    /// Encodes plain text: no token is added, and text that looks like a special token stays text.
    [[nodiscard]] virtual Result<std::vector<std::uint32_t>> encode(std::string_view text) const = 0;
    /// Encodes a rendered chat template: no token is added, and a control token is found where all its bytes are
    /// trusted.
    [[nodiscard]] virtual Result<std::vector<std::uint32_t>> encode(const MarkedText& text) const = 0;
    /// The bytes that `id` adds to a text; none for a control token or an id beyond the vocabulary.
    /// `starts_text` is true for the first token after the start token, which loses the space that encoding added.
    [[nodiscard]] virtual std::string_view piece(std::uint32_t id, bool starts_text) const = 0;
    /// As `piece`, but a control token gives its name, such as "<s>".
    [[nodiscard]] virtual std::string_view spelling(std::uint32_t id) const = 0;

    [[nodiscard]] virtual std::uint32_t size() const = 0;
    /// The token that stands for the start of a text, and whether every prompt begins with it.
    [[nodiscard]] virtual std::optional<std::uint32_t> start_token() const = 0;
    [[nodiscard]] virtual bool adds_start_token() const = 0;
    /// The end token and the control tokens that end a turn, in order.
    [[nodiscard]] virtual std::span<const std::uint32_t> stop_tokens() const = 0;
    [[nodiscard]] virtual const ChatSettings& chat() const = 0;
};

/// Reads a GGUF file, a `tokenizer.json`, a llama2.c tokenizer file, or the tokenizer that goes with a model's path.
Result<std::unique_ptr<Tokenizer>> open_tokenizer(const std::filesystem::path& path);

}  // namespace lanewise::llm
