#include "llm/tokenizer/gguf_reader.hpp"

#include "formats/json_text.hpp"
#include "llm/tokenizer/spelling.hpp"
#include "llm/tokenizer/split_rules.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise::llm {
namespace {

using formats::Gguf;

/// Numbered as in tokenizer.ggml.token_type.
enum class TokenType : std::int32_t { normal = 1, unknown, control, user_defined, unused, byte };

/// Control tokens that end a turn, which older files do not list by key.
constexpr auto ends_of_turn = std::to_array<std::string_view>(
    {"<|endoftext|>", "<|end_of_text|>", "<|eot_id|>", "<|eom_id|>", "<|im_end|>", "<|end|>", "<end_of_turn>"});

std::string key(std::string_view name) { return "tokenizer.ggml." + std::string(name); }

Result<bool> flag(const Gguf& gguf, std::string_view name, bool usual) {
    return gguf.metadata.has(key(name)) ? gguf.metadata.boolean(key(name)) : usual;
}

Result<std::optional<std::uint32_t>> token_id(const Gguf& gguf, std::string_view name,
                                              std::optional<std::uint32_t> usual) {
    if (!gguf.metadata.has(key(name))) return usual;
    // Writers mark a token that does not exist with -1, signed or not.
    const double id = LW_TRY(gguf.metadata.number(key(name)));
    if (id == -1 || id == UINT32_MAX) return std::nullopt;
    return LW_TRY(gguf.metadata.unsigned_integer(key(name)));
}

TokenKind kind_of(TokenType type) {
    switch (type) {
        case TokenType::unknown:
        case TokenType::control:
        case TokenType::unused: return TokenKind::control;
        case TokenType::user_defined: return TokenKind::added;
        case TokenType::byte: return TokenKind::byte;
        default: return TokenKind::normal;
    }
}

Result<std::vector<Token>> read_tokens(const Gguf& gguf) {
    std::vector<Token> tokens;
    for (const std::string_view spelling : LW_TRY(gguf.metadata.strings(key("tokens")))) {
        tokens.push_back({std::string(spelling), byte_of_token(spelling) ? TokenKind::byte : TokenKind::normal});
    }
    const auto check_count = [&](std::string_view name, std::size_t count) -> Result<void> {
        if (count == tokens.size()) return {};
        return failure(ErrorKind::bad_data, "{}: {} has {} entries for {} tokens", gguf.name(), key(name), count,
                       tokens.size());
    };
    if (gguf.metadata.has(key("scores"))) {
        const std::vector<float> scores = LW_TRY(gguf.metadata.floats(key("scores")));
        LW_TRY(check_count("scores", scores.size()));
        for (std::size_t id = 0; id < tokens.size(); ++id) tokens[id].score = scores[id];
    }
    if (gguf.metadata.has(key("token_type"))) {
        const std::vector<std::int32_t> types = LW_TRY(gguf.metadata.integers(key("token_type")));
        LW_TRY(check_count("token_type", types.size()));
        for (std::size_t id = 0; id < tokens.size(); ++id) {
            // Some converters leave byte tokens marked as normal.
            const TokenKind kind = kind_of(static_cast<TokenType>(types[id]));
            if (kind != TokenKind::normal) tokens[id].kind = kind;
        }
    }
    return tokens;
}

Result<Definition> read_sentencepiece(const Gguf& gguf) {
    Definition definition;
    if (LW_TRY(flag(gguf, "add_space_prefix", true))) definition.normalizers.emplace_back(Prepend{" "});
    definition.pre_tokenizers.emplace_back(MarkSpaces{});
    definition.vocabulary.unknown = LW_TRY(token_id(gguf, "unknown_token_id", 0));
    definition.start_token = LW_TRY(token_id(gguf, "bos_token_id", 1));
    definition.adds_start_token = LW_TRY(flag(gguf, "add_bos_token", true));
    if (const auto end = LW_TRY(token_id(gguf, "eos_token_id", 2))) definition.stop_tokens.push_back(*end);
    return definition;
}

Result<std::vector<Merge>> read_merges(const Gguf& gguf) {
    std::vector<Merge> merges;
    for (const std::string_view merge : LW_TRY(gguf.metadata.strings(key("merges")))) {
        std::optional<Merge> pair = parse_merge(merge);
        if (!pair) {
            return failure(ErrorKind::bad_data, "{}: merge {} ('{}') is not two tokens", gguf.name(), merges.size(),
                           formats::printable(merge));
        }
        merges.push_back(*std::move(pair));
    }
    return merges;
}

Result<Definition> read_byte_level(const Gguf& gguf) {
    const std::string_view name = gguf.metadata.has(key("pre")) ? LW_TRY(gguf.metadata.string(key("pre"))) : "";
    const SplitRule* rule = find_split_rule(name.empty() ? "default" : name);
    if (rule == nullptr) {
        return failure(ErrorKind::unsupported,
                       "{}: the splitting rule '{}' ({}) is not supported; pass the model's tokenizer.json with "
                       "--tokenizer. The known rules are {}",
                       gguf.name(), formats::printable(name), key("pre"), split_rule_names());
    }
    Definition definition;
    for (const std::string_view pattern : rule->patterns) {
        if (!pattern.empty()) definition.pre_tokenizers.emplace_back(Split{LW_TRY(Regex::compile(pattern))});
    }
    definition.pre_tokenizers.emplace_back(SpellBytes{});
    definition.vocabulary.merges = LW_TRY(read_merges(gguf));
    definition.vocabulary.keeps_whole_words = rule->keeps_whole_words;
    definition.start_token = LW_TRY(token_id(gguf, "bos_token_id", std::nullopt));
    definition.adds_start_token = LW_TRY(flag(gguf, "add_bos_token", rule->adds_start_token));
    if (const auto end = LW_TRY(token_id(gguf, "eos_token_id", std::nullopt))) definition.stop_tokens.push_back(*end);
    return definition;
}

Result<void> mark_special_tokens(const Gguf& gguf, Definition& definition) {
    for (const std::string_view name : {"eot_token_id", "eom_token_id"}) {
        if (const auto end = LW_TRY(token_id(gguf, name, std::nullopt))) definition.stop_tokens.push_back(*end);
    }
    const bool has_types = gguf.metadata.has(key("token_type"));
    for (std::uint32_t id = 0; id < definition.vocabulary.tokens.size(); ++id) {
        Token& token = definition.vocabulary.tokens[id];
        const bool has_role = id == definition.start_token || id == definition.vocabulary.unknown ||
                              std::ranges::contains(definition.stop_tokens, id);
        if (has_role && !has_types) token.kind = TokenKind::control;
        if (token.kind == TokenKind::added) definition.added_tokens.push_back({token.spelling, id});
        if (token.kind == TokenKind::control && !has_role && std::ranges::contains(ends_of_turn, token.spelling)) {
            definition.stop_tokens.push_back(id);
        }
    }
    return {};
}

}  // namespace

Result<Definition> read_gguf_tokenizer(const Gguf& gguf) {
    if (!gguf.metadata.has(key("tokens"))) {
        return failure(ErrorKind::not_found, "{}: this file holds no vocabulary; name one with --tokenizer",
                       gguf.name());
    }
    const std::string_view model = LW_TRY(gguf.metadata.string(key("model")));
    if (model != "llama" && model != "gpt2") {
        return failure(ErrorKind::unsupported, "{}: the tokenizer '{}' is not supported; llama and gpt2 are",
                       gguf.name(), formats::printable(model));
    }
    Definition definition = LW_TRY(model == "llama" ? read_sentencepiece(gguf) : read_byte_level(gguf));
    definition.vocabulary.tokens = LW_TRY(read_tokens(gguf));
    LW_TRY(mark_special_tokens(gguf, definition));
    return definition;
}

}  // namespace lanewise::llm
