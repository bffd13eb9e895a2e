#include "llm/tokenizer/json_tables.hpp"

#include "formats/json_text.hpp"
#include "message/message.hpp"

#include <simdjson.h>

namespace lanewise::llm {
namespace {

Result<std::vector<Token>> read_json_tokens(simdjson::dom::object vocabulary, std::string_view file) {
    std::vector<Token> tokens;
    for (const auto [spelling, value] : vocabulary) {
        std::uint64_t id = 0;
        if (value.get(id)) {
            return failure(ErrorKind::bad_data, "{}: the id of the token '{}' is not a whole number", file,
                           formats::printable(spelling));
        }
        Token* token = LW_TRY(token_slot(tokens, id, file));
        if (token->kind == TokenKind::normal) {
            return failure(ErrorKind::bad_data, "{}: both '{}' and '{}' have the id {}", file,
                           formats::printable(token->spelling), formats::printable(spelling), id);
        }
        *token = {std::string(spelling)};
    }
    return tokens;
}

/// Older files write "left right", and newer ones ["left", "right"].
std::optional<Merge> read_merge(simdjson::dom::element entry) {
    std::string_view left;
    std::string_view right;
    if (!entry.get(left)) return parse_merge(left);
    simdjson::dom::array pair;
    if (entry.get(pair) || pair.size() != 2 || pair.at(0).get(left) || pair.at(1).get(right)) return std::nullopt;
    return Merge(left, right);
}

Result<std::vector<Merge>> read_json_merges(simdjson::dom::array entries, std::string_view file) {
    std::vector<Merge> merges;
    for (const simdjson::dom::element entry : entries) {
        std::optional<Merge> merge = read_merge(entry);
        if (!merge) return failure(ErrorKind::bad_data, "{}: merge {} is not two tokens", file, merges.size());
        merges.push_back(*std::move(merge));
    }
    return merges;
}

}  // namespace

Result<Vocabulary> read_json_tables(const formats::MappedFile& file) {
    // The parser itself skips a byte order mark.
    simdjson::dom::parser parser;
    auto model = parser.parse(file.characters().data(), file.characters().size())["model"];
    simdjson::dom::object tokens;
    simdjson::dom::array merges;
    if (model["vocab"].get(tokens) || model["merges"].get(merges)) {
        return failure(ErrorKind::bad_data, "{}: 'model' should hold an object 'vocab' and an array 'merges'",
                       file.name());
    }
    Vocabulary vocabulary;
    vocabulary.tokens = LW_TRY(read_json_tokens(tokens, file.name()));
    vocabulary.merges = LW_TRY(read_json_merges(merges, file.name()));
    return vocabulary;
}

Result<Token*> token_slot(std::vector<Token>& tokens, std::uint64_t id, std::string_view file) {
    if (id >= max_tokens) {
        return failure(ErrorKind::bad_data, "{}: a token has the id {}; the limit is {} tokens", file, id, max_tokens);
    }
    if (id >= tokens.size()) tokens.resize(id + 1, {.kind = TokenKind::unused});
    return &tokens[id];
}

}  // namespace lanewise::llm
