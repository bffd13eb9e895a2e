#pragma once
// A tokenizer as data, whichever file it came from. Each format has a reader that gives one.

#include <lanewise/result.hpp>

#include "llm/tokenizer/added_tokens.hpp"
#include "llm/tokenizer/normalizer.hpp"
#include "llm/tokenizer/pre_tokenizer.hpp"
#include "llm/tokenizer/tokenizer.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace lanewise::llm {

inline constexpr std::uint32_t max_tokens = 1 << 21;
inline constexpr std::size_t max_token_size = 4096;  ///< In bytes.
inline constexpr std::size_t max_merges = 1 << 22;

enum class TokenKind : std::uint8_t {
    normal,
    control,  ///< Stands for no text.
    byte,     ///< Spelled as "<0x0A>".
    added,    ///< Not spelled in GPT-2's alphabet, even where the normal ones are.
    unused,   ///< Fills a gap among the ids. No text gives it, and it gives none.
};

struct Token {
    std::string spelling;
    TokenKind kind = TokenKind::normal;
    float score = 0;

    [[nodiscard]] bool is_text() const { return kind != TokenKind::control && kind != TokenKind::unused; }
};

using Merge = std::pair<std::string, std::string>;

/// Reads "left right". Nothing if there is no space between two tokens.
std::optional<Merge> parse_merge(std::string_view line);

struct Vocabulary {
    std::vector<Token> tokens;  ///< By id.
    /// The pairs that merge, earliest first. With no list, any pair that spells a token does, highest score first.
    std::optional<std::vector<Merge>> merges;
    bool keeps_whole_words = false;  ///< A word that is a token skips merging.
    /// Stands for a character that has no token and no byte tokens. Without it the character is dropped.
    std::optional<std::uint32_t> unknown;
    bool fuses_unknown = true;  ///< One unknown token stands for a whole run.
};

/// The members that encode are in the order in which they act.
struct Definition {
    std::vector<AddedToken> added_tokens;
    std::vector<Normalizer> normalizers;
    std::vector<PreTokenizer> pre_tokenizers;
    Vocabulary vocabulary;

    std::optional<std::uint32_t> start_token, end_token;
    bool adds_start_token = false;
    std::vector<std::uint32_t> stop_tokens;  ///< Besides the end token and the known ends of a turn.
    ChatSettings chat;
    std::string file;  ///< The name that errors begin with.

    [[nodiscard]] bool is_byte_level() const;
};

/// The token's spelling, or nothing if there is no such token.
std::string spelling_of(const Vocabulary& vocabulary, std::optional<std::uint32_t> id);

/// Checks the definition against itself and the limits.
Result<std::unique_ptr<Tokenizer>> make_tokenizer(Definition definition);

/// `error`, with the file's name before it.
Error in_file(std::string_view file, const Error& error);

}  // namespace lanewise::llm
