#pragma once
// What a language model is asked, and what it gives back.

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace lanewise::llm {

using Token = std::uint32_t;

enum class CacheType : std::uint8_t { automatic, f32, f16, q8 };

struct ModelOptions {
    /// Tokens in one text, up to the model's own limit. 0 is as many as fit, up to 8,192.
    std::uint32_t context = 0;
    std::uint32_t parallel = 4;      ///< Texts that are computed at once, up to 256. Others wait.
    std::uint32_t cache_tokens = 0;  ///< What the key and value cache holds over all texts. 0 suits the memory.
    CacheType cache_type = CacheType::automatic;
    std::string tokenizer{};      ///< A file or a Hugging Face name, in place of the model's own.
    std::string chat_template{};  ///< A Jinja file, in place of the model's own.
};

/// These act on the logits in the order in which they stand. Each default, but the temperature's, changes nothing.
struct Sampling {
    std::vector<std::pair<Token, float>> logit_bias{};
    /// Divides the positive logit, and multiplies the negative one, of each of the text's last `repetition_window`
    /// tokens.
    float repetition_penalty = 1;
    std::uint32_t repetition_window = 64;
    float frequency_penalty = 0;          ///< Is subtracted for each time that a token has been generated.
    float presence_penalty = 0;           ///< Is subtracted once if it has been.
    float temperature = 0.8F;             ///< 0 always takes the likeliest token.
    std::uint32_t top_k = 0;              ///< Keeps this many tokens. 0 keeps all.
    float top_p = 1;                      ///< Keeps the fewest tokens that make up this much probability.
    float min_p = 0;                      ///< Keeps those at least this likely, as a share of the likeliest.
    std::optional<std::uint64_t> seed{};  ///< The default is a random one.
};

struct GenerationOptions {
    Sampling sampling{};
    std::optional<std::uint32_t> max_tokens{};  ///< The default is what the context holds.
    std::vector<std::string> stop{};            ///< The text ends before the first of these.
    std::string json_schema{};                  ///< If given, the text is JSON that is valid under it.
    /// If given, each piece has its token's log-probability, and this many of the likeliest tokens, up to 20.
    std::optional<std::uint32_t> log_probabilities{};
    bool ignores_end_token = false;
};

struct ScoredToken {
    Token token = 0;
    float log_probability = 0;  ///< As the model gave it, before anything in Sampling.
};

struct Piece {
    /// Whole characters. Bytes wait here for a later piece while they may begin a character or a stop string.
    std::string text;
    std::optional<Token> token;  ///< Absent in a last piece that only brings such bytes.
    float log_probability = 0;
    std::vector<ScoredToken> likeliest{};
};

enum class Ending : std::uint8_t {
    end_token,  ///< Or the end of the JSON document.
    stop_string,
    max_tokens,
    context_full,
    cancelled,
};

struct Usage {
    std::uint32_t prompt_tokens = 0;
    std::uint32_t reused_tokens = 0;  ///< Those of the prompt that were not computed again.
    std::uint32_t new_tokens = 0;
};

}  // namespace lanewise::llm
