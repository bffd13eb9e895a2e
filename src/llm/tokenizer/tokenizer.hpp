#pragma once
// Text to token ids and back. Needs no device.

#include <lanewise/result.hpp>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::llm {

class Tokenizer {
public:
    virtual ~Tokenizer() = default;

    /// Encodes plain text: no token is added, and text that looks like a special token stays text.
    [[nodiscard]] virtual Result<std::vector<std::uint32_t>> encode(std::string_view text) const = 0;
    /// The bytes that `id` adds to a text; none for a control token or an id beyond the vocabulary.
    /// `starts_text` is true for the first token after the start token, which loses the space that encoding added.
    [[nodiscard]] virtual std::string_view piece(std::uint32_t id, bool starts_text) const = 0;

    [[nodiscard]] virtual std::uint32_t size() const = 0;
    /// The token that stands for the start of a text, and whether every prompt begins with it.
    [[nodiscard]] virtual std::optional<std::uint32_t> start_token() const = 0;
    [[nodiscard]] virtual bool adds_start_token() const = 0;
    [[nodiscard]] virtual std::span<const std::uint32_t> stop_tokens() const = 0;
};

/// Reads a GGUF file, a `tokenizer.json`, a llama2.c tokenizer file, or the tokenizer that goes with a model's path.
Result<std::unique_ptr<Tokenizer>> open_tokenizer(const std::filesystem::path& path);

}  // namespace lanewise::llm
