#include "llm/tokenizer/gguf_reader.hpp"

#include "formats/json_text.hpp"
#include "formats/letter_case.hpp"
#include "llm/tokenizer/gguf_keys.hpp"
#include "llm/tokenizer/spelling.hpp"
#include "llm/tokenizer/split_rules.hpp"
#include "llm/tokenizer/turn_markers.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <cctype>

namespace lanewise::llm {
namespace {

using formats::Gguf;
using gguf_keys::key;
using gguf_keys::TokenType;

Result<std::string_view> string_or_empty(const Gguf& gguf, std::string_view name) {
    return gguf.metadata.has(name) ? gguf.metadata.string(name) : "";
}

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
        case TokenType::control: return TokenKind::control;
        case TokenType::unused: return TokenKind::unused;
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
    const std::string_view scheme = LW_TRY(string_or_empty(gguf, gguf_keys::prepend_scheme));
    if (scheme == "first" || scheme == "always") {
        definition.pre_tokenizers.emplace_back(
            EnsureSpace{.first_word_only = scheme == "first", .marker_counts = true});
    } else if (!scheme.empty()) {
        return failure(ErrorKind::unsupported, "{}: {} is '{}', which is not supported", gguf.name(),
                       gguf_keys::prepend_scheme, formats::printable(scheme));
    } else if (LW_TRY(flag(gguf, "add_space_prefix", true))) {
        definition.normalizers.emplace_back(Prepend{" "});
    }
    definition.pre_tokenizers.emplace_back(MarkSpaces{});
    definition.vocabulary.unknown = LW_TRY(token_id(gguf, "unknown_token_id", 0));
    definition.start_token = LW_TRY(token_id(gguf, "bos_token_id", 1));
    definition.adds_start_token = LW_TRY(flag(gguf, "add_bos_token", true));
    definition.end_token = LW_TRY(token_id(gguf, "eos_token_id", 2));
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
    const std::string_view name = LW_TRY(string_or_empty(gguf, key("pre")));
    const SplitRule* rule = find_split_rule(name.empty() ? "default" : name);
    if (rule == nullptr) {
        return failure(ErrorKind::unsupported,
                       "{}: the splitting rule '{}' ({}) is not supported; pass the model's tokenizer.json with "
                       "--tokenizer. The known rules are {}",
                       gguf.name(), formats::printable(name), key("pre"), split_rule_names());
    }
    Definition definition;
    if (rule->composes) definition.normalizers.emplace_back(UnicodeForm{.composed = true});
    for (const std::string_view pattern : rule->patterns) {
        if (!pattern.empty()) definition.pre_tokenizers.emplace_back(Split{LW_TRY(Regex::compile(pattern))});
    }
    definition.pre_tokenizers.emplace_back(SpellBytes{});
    definition.vocabulary.merges = LW_TRY(read_merges(gguf));
    definition.vocabulary.keeps_whole_words = rule->keeps_whole_words;
    definition.start_token = LW_TRY(token_id(gguf, "bos_token_id", std::nullopt));
    definition.adds_start_token = LW_TRY(flag(gguf, "add_bos_token", rule->adds_start_token));
    definition.end_token = LW_TRY(token_id(gguf, "eos_token_id", std::nullopt));
    return definition;
}

Result<std::vector<std::int32_t>> sorted_ids(const Gguf& gguf, std::string_view name) {
    if (!gguf.metadata.has(name)) return {};
    std::vector<std::int32_t> ids = LW_TRY(gguf.metadata.integers(name));
    std::ranges::sort(ids);
    return ids;
}

Result<void> mark_special_tokens(const Gguf& gguf, Definition& definition) {
    for (const std::string_view name : {"eot_token_id", "eom_token_id"}) {
        if (const auto end = LW_TRY(token_id(gguf, name, std::nullopt))) definition.stop_tokens.push_back(*end);
    }
    const std::vector<std::int32_t> literal = LW_TRY(sorted_ids(gguf, gguf_keys::literal_tokens));
    const bool has_types = gguf.metadata.has(key("token_type"));
    for (std::uint32_t id = 0; id < definition.vocabulary.tokens.size(); ++id) {
        Token& token = definition.vocabulary.tokens[id];
        const bool has_role = id == definition.start_token || id == definition.end_token ||
                              id == definition.vocabulary.unknown || std::ranges::contains(definition.stop_tokens, id);
        if ((has_role && (!has_types || token.kind == TokenKind::added)) || marks_turn(token.spelling))
            token.kind = TokenKind::control;
        if (token.kind == TokenKind::added || token.kind == TokenKind::control ||
            std::ranges::binary_search(literal, static_cast<std::int32_t>(id))) {
            definition.added_tokens.push_back(
                {.content = token.spelling, .id = id, .is_control = token.kind == TokenKind::control});
        }
    }
    return {};
}

bool is_named_phi3(const Gguf& gguf) {
    const std::string name = formats::lower_case(string_or_empty(gguf, "general.name").value_or(""));
    return name.contains("phi-3") || name.contains("phi3");
}

/// Needs: `tokens` is in order of id.
Result<void> mark_stripping_tokens(const Gguf& gguf, std::vector<AddedToken>& tokens) {
    // GGUF has no key for this, so llama.cpp goes by the model's name.
    if (!gguf.metadata.has(gguf_keys::rstrip) && is_named_phi3(gguf)) {
        for (AddedToken& token : tokens) {
            token.takes_space_after =
                token.content != "<unk>" && token.content != "<s>" && token.content != "<|endoftext|>";
        }
    }
    for (const auto& [name, takes_space] : {std::pair(gguf_keys::lstrip, &AddedToken::takes_space_before),
                                            std::pair(gguf_keys::rstrip, &AddedToken::takes_space_after)}) {
        for (const std::int32_t id : LW_TRY(sorted_ids(gguf, name))) {
            const auto token = std::ranges::lower_bound(tokens, static_cast<std::uint32_t>(id), {}, &AddedToken::id);
            if (token == tokens.end() || std::cmp_not_equal(token->id, id)) {
                return failure(ErrorKind::bad_data, "{}: {} lists {}, which is no control or user-defined token",
                               gguf.name(), name, id);
            }
            (*token).*takes_space = true;
        }
    }
    return {};
}

Result<ChatSettings> read_chat_settings(const Gguf& gguf, const Definition& definition) {
    ChatSettings chat{.source = gguf.name(),
                      .start_text = spelling_of(definition.vocabulary, definition.start_token),
                      .end_text = spelling_of(definition.vocabulary, definition.end_token)};
    chat.chat_template = LW_TRY(string_or_empty(gguf, gguf_keys::chat_template));
    chat.tool_template = LW_TRY(string_or_empty(gguf, gguf_keys::tool_template));
    return chat;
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
    LW_TRY(mark_stripping_tokens(gguf, definition.added_tokens));
    definition.chat = LW_TRY(read_chat_settings(gguf, definition));
    definition.file = gguf.name();
    return definition;
}

}  // namespace lanewise::llm
