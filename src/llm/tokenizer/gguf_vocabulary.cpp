#include "llm/tokenizer/gguf_vocabulary.hpp"

#include "formats/json_text.hpp"
#include "llm/tokenizer/gguf_keys.hpp"
#include "llm/tokenizer/gguf_steps.hpp"
#include "llm/tokenizer/model_reader.hpp"
#include "llm/tokenizer/spelling.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace lanewise::llm {
namespace {

using formats::GgufArray;
using formats::GgufValues;
using gguf_keys::key;
using gguf_keys::TokenType;

/// Below the score of any merge.
constexpr float unmerged_score = -1e9F;

/// A model may have no row for the last added tokens: Gemma 3's text models have none for the image token.
Result<void> fit_to_model(Definition& definition, std::uint32_t size) {
    std::vector<Token>& tokens = definition.vocabulary.tokens;
    bool fits = size > 0 && size <= max_tokens;
    for (std::uint32_t id = size; fits && id < tokens.size(); ++id) {
        const bool has_role =
            id == definition.start_token || id == definition.end_token || id == definition.vocabulary.unknown;
        fits = !has_role && tokens[id].kind != TokenKind::normal && tokens[id].kind != TokenKind::byte;
    }
    if (!fits) {
        return failure(ErrorKind::bad_data, "{}: its {} tokens do not fit a model whose vocabulary has {}",
                       definition.file, tokens.size(), size);
    }
    tokens.resize(size, {.kind = TokenKind::unused});
    std::erase_if(definition.added_tokens, [&](const AddedToken& token) { return token.id >= size; });
    return {};
}

/// A token scores minus the rank of the first merge that makes it.
void score_by_merges(const std::vector<Merge>& merges, std::vector<Token>& tokens) {
    std::unordered_map<std::string, float> scores;
    for (std::size_t rank = 0; rank < merges.size(); ++rank) {
        scores.try_emplace(merges[rank].first + merges[rank].second, -static_cast<float>(rank));
    }
    for (Token& token : tokens) {
        const auto found = scores.find(token.spelling);
        token.score = found == scores.end() ? unmerged_score : found->second;
    }
}

/// GGUF finds a user-defined token in the raw text, where a space is still a space.
void mark_user_defined(Definition& definition) {
    const bool byte_level = definition.is_byte_level();
    for (const AddedToken& added : definition.added_tokens) {
        Token& token = definition.vocabulary.tokens[added.id];
        if (added.is_control) continue;
        // Gemma's runs of spaces are listed as added tokens, but it is the merges that make them.
        const bool is_merged_space = !byte_level && !added.normalized && token.kind == TokenKind::normal &&
                                     token.spelling.contains(space_marker);
        if (is_merged_space) continue;
        token.kind = TokenKind::added;
        if (!byte_level && added.normalized) token.spelling = replace_all(token.spelling, space_marker, " ");
    }
}

TokenType type_of(const Vocabulary& vocabulary, std::uint32_t id) {
    switch (vocabulary.tokens[id].kind) {
        case TokenKind::control: return id == vocabulary.unknown ? TokenType::unknown : TokenType::control;
        case TokenKind::byte: return TokenType::byte;
        case TokenKind::added: return TokenType::user_defined;
        case TokenKind::unused: return TokenType::unused;
        default: return TokenType::normal;
    }
}

Result<void> add_tokens(const Definition& definition, GgufValues& values) {
    const std::vector<Token>& tokens = definition.vocabulary.tokens;
    std::vector<std::string> spellings;
    std::vector<std::int32_t> types;
    std::vector<float> scores;
    std::unordered_set<std::string> seen;
    for (std::uint32_t id = 0; id < tokens.size(); ++id) {
        const bool is_blank = tokens[id].spelling.empty();
        spellings.push_back(is_blank ? text("[PAD{}]", id) : tokens[id].spelling);
        types.push_back(std::to_underlying(is_blank ? TokenType::unused : type_of(definition.vocabulary, id)));
        scores.push_back(is_blank ? unmerged_score : tokens[id].score);
        if (!seen.insert(spellings.back()).second) {
            return failure(ErrorKind::unsupported, "{}: the token '{}' appears twice, which llama.cpp does not allow",
                           definition.file, formats::printable(spellings.back()));
        }
    }
    values[key("tokens")] = GgufArray{std::move(spellings)};
    values[key("token_type")] = GgufArray{std::move(types)};
    if (!definition.is_byte_level()) values[key("scores")] = GgufArray{std::move(scores)};
    return {};
}

Result<void> add_merges(const std::vector<Merge>& merges, std::string_view file, GgufValues& values) {
    std::vector<std::string> lines;
    for (const Merge& merge : merges) {
        lines.push_back(merge.first + ' ' + merge.second);
        if (parse_merge(lines.back()) != merge) {
            return failure(ErrorKind::unsupported, "{}: merge {} holds a space, which GGUF cannot store", file,
                           lines.size() - 1);
        }
    }
    values[key("merges")] = GgufArray{std::move(lines)};
    return {};
}

void add_roles(const Definition& definition, GgufValues& values) {
    const auto add = [&](std::string_view name, std::optional<std::uint32_t> id) {
        // Without the key, a SentencePiece vocabulary would take the usual id.
        if (id || !definition.is_byte_level()) values[key(name)] = id.value_or(UINT32_MAX);
    };
    add("bos_token_id", definition.start_token);
    add("eos_token_id", definition.end_token);
    add("unknown_token_id", definition.vocabulary.unknown);
    const std::vector<std::uint32_t>& stops = definition.stop_tokens;
    if (!stops.empty()) add("eot_token_id", stops[0]);
    if (stops.size() > 1) add("eom_token_id", stops[1]);
    values[key("add_bos_token")] = definition.adds_start_token && definition.start_token;
    values[key("add_eos_token")] = false;
}

void add_token_traits(const Definition& definition, GgufValues& values) {
    std::vector<std::int32_t> before;
    std::vector<std::int32_t> after;
    std::vector<std::int32_t> literal;
    for (const AddedToken& token : definition.added_tokens) {
        if (token.content.empty()) continue;
        const auto id = static_cast<std::int32_t>(token.id);
        if (definition.vocabulary.tokens[token.id].kind == TokenKind::normal) literal.push_back(id);
        if (token.takes_space_before) before.push_back(id);
        if (token.takes_space_after) after.push_back(id);
    }
    if (!literal.empty()) values[gguf_keys::literal_tokens] = GgufArray{std::move(literal)};
    if (!before.empty()) values[gguf_keys::lstrip] = GgufArray{std::move(before)};
    if (!after.empty()) values[gguf_keys::rstrip] = GgufArray{std::move(after)};
}

void add_templates(const ChatSettings& chat, GgufValues& values) {
    if (!chat.chat_template.empty()) values[gguf_keys::chat_template] = chat.chat_template;
    if (chat.tool_template.empty()) return;
    values[gguf_keys::tool_template] = chat.tool_template;
    values[gguf_keys::template_names] = GgufArray{std::vector<std::string>{"tool_use"}};
}

}  // namespace

Result<GgufValues> gguf_vocabulary(const std::filesystem::path& model, std::uint32_t vocabulary) {
    Definition definition = LW_TRY(read_tokenizer(model));
    GgufValues values = LW_TRY(gguf_steps(definition));
    // Only a definition that makes a tokenizer is known to be consistent.
    LW_TRY(make_tokenizer(definition));
    LW_TRY(fit_to_model(definition, vocabulary));
    if (const std::optional<std::vector<Merge>>& merges = definition.vocabulary.merges) {
        if (definition.is_byte_level()) {
            LW_TRY(add_merges(*merges, definition.file, values));
        } else {
            score_by_merges(*merges, definition.vocabulary.tokens);
        }
    }
    mark_user_defined(definition);
    LW_TRY(add_tokens(definition, values));
    add_roles(definition, values);
    add_token_traits(definition, values);
    add_templates(definition.chat, values);
    return values;
}

}  // namespace lanewise::llm
