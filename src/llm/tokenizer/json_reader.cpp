#include "llm/tokenizer/json_reader.hpp"

#include "llm/tokenizer/json_steps.hpp"
#include "llm/tokenizer/json_tables.hpp"
#include "llm/tokenizer/spelling.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise::llm {
namespace {

using formats::Json;

Result<void> check_model(const Json& model) {
    // The oldest files give no type.
    if (LW_TRY(model.get_or<std::string_view>("type", "BPE")) != "BPE") return unsupported(LW_TRY(model.at("type")));
    if (LW_TRY(model.get_or("dropout", 0.0)) != 0) return unsupported(LW_TRY(model.at("dropout")));
    for (const std::string_view affix : {"continuing_subword_prefix", "end_of_word_suffix"}) {
        if (!LW_TRY(model.get_or<std::string_view>(affix, "")).empty()) return unsupported(LW_TRY(model.at(affix)));
    }
    return {};
}

std::optional<std::uint32_t> find_token(const Vocabulary& vocabulary, std::string_view spelling) {
    const auto found = std::ranges::find(vocabulary.tokens, spelling, &Token::spelling);
    if (found == vocabulary.tokens.end()) return std::nullopt;
    return static_cast<std::uint32_t>(found - vocabulary.tokens.begin());
}

Result<void> read_model_options(const Json& model, Vocabulary& vocabulary) {
    vocabulary.keeps_whole_words = LW_TRY(model.get_or("ignore_merges", false));
    vocabulary.fuses_unknown = LW_TRY(model.get_or("fuse_unk", false));
    if (const auto unknown = model.find("unk_token")) {
        vocabulary.unknown = find_token(vocabulary, LW_TRY(unknown->as<std::string_view>()));
        if (!vocabulary.unknown) {
            return failure(ErrorKind::bad_data, "{}, which the vocabulary lacks", unknown->statement());
        }
    }
    if (!LW_TRY(model.get_or("byte_fallback", false))) return {};
    for (Token& token : vocabulary.tokens) {
        if (byte_of_token(token.spelling)) token.kind = TokenKind::byte;
    }
    return {};
}

Result<void> read_added_token(const Json& entry, Definition& definition) {
    AddedToken added{.content = std::string(LW_TRY(entry.get<std::string_view>("content")))};
    added.id = LW_TRY(entry.get<std::uint32_t>("id"));
    Token* token = LW_TRY(token_slot(definition.vocabulary.tokens, added.id, entry.file()));
    if (token->spelling != added.content) *token = {added.content, TokenKind::added};
    if (LW_TRY(entry.get_or("special", false))) {
        token->kind = TokenKind::control;
        return {};
    }
    if (LW_TRY(entry.get_or("single_word", false))) return unsupported(LW_TRY(entry.at("single_word")));
    added.normalized = LW_TRY(entry.get_or("normalized", true));
    added.takes_space_before = LW_TRY(entry.get_or("lstrip", false));
    added.takes_space_after = LW_TRY(entry.get_or("rstrip", false));
    definition.added_tokens.push_back(std::move(added));
    return {};
}

/// An empty object where the file does not exist.
Result<Json> read_optional_json(const std::filesystem::path& path) {
    std::error_code error;
    if (!std::filesystem::exists(path, error)) return Json::parse("{}", path.string());
    std::string source(LW_TRY(formats::MappedFile::open(path)).characters());
    // transformers writes "no limit" as an integer of 31 digits, which the parser accepts only as a fraction.
    constexpr std::string_view key = R"("model_max_length":)";
    if (const std::size_t at = source.find(key); at != std::string::npos) {
        const std::size_t begin = source.find_first_not_of(" \t\r\n", at + key.size());
        const std::size_t end = source.find_first_not_of("0123456789", begin);
        if (end != std::string::npos && end - begin > 18 && source[end] != '.') source.insert(end, ".0");
    }
    return Json::parse(source, path.string());
}

/// A setting names a token by its text, or by an object with that content.
Result<std::optional<std::uint32_t>> named_token(const Json& settings, std::string_view key,
                                                 const Vocabulary& vocabulary) {
    const std::optional<Json> name = settings.find(key);
    if (!name) return std::nullopt;
    return find_token(vocabulary, LW_TRY(name->find("content").value_or(*name).as<std::string_view>()));
}

/// Configurations often keep a default id that their own vocabulary lacks, so that is no error.
std::optional<std::uint32_t> numbered_token(const Json& config, std::string_view key, const Vocabulary& vocabulary) {
    const auto id = config.get<std::uint32_t>(key);
    return id && *id < vocabulary.tokens.size() ? std::optional(*id) : std::nullopt;
}

Result<void> read_start_and_end(const std::filesystem::path& folder, Definition& definition) {
    const Json settings = LW_TRY(read_optional_json(folder / "tokenizer_config.json"));
    std::optional<std::uint32_t>& start = definition.start_token;
    if (!start) start = LW_TRY(named_token(settings, "bos_token", definition.vocabulary));
    std::optional<std::uint32_t> end = LW_TRY(named_token(settings, "eos_token", definition.vocabulary));
    if (!start || !end) {
        const Json config = LW_TRY(read_optional_json(folder / "config.json"));
        if (!start) start = numbered_token(config, "bos_token_id", definition.vocabulary);
        if (!end) end = numbered_token(config, "eos_token_id", definition.vocabulary);
    }
    if (end) definition.stop_tokens.push_back(*end);
    definition.adds_start_token = LW_TRY(settings.get_or("add_bos_token", definition.adds_start_token));
    return {};
}

}  // namespace

Result<Definition> read_json_tokenizer(const std::filesystem::path& path) {
    const formats::MappedFile file = LW_TRY(formats::MappedFile::open(path));
    const Json root = LW_TRY(Json::parse(file.characters(), file.name()));
    const Json model = LW_TRY(root.at("model"));
    LW_TRY(check_model(model));

    Definition definition;
    LW_TRY(read_json_steps(root, definition));
    definition.vocabulary = LW_TRY(read_json_tables(file));
    LW_TRY(read_model_options(model, definition.vocabulary));
    if (const auto entries = root.find("added_tokens")) {
        for (const Json& entry : LW_TRY(entries->elements())) LW_TRY(read_added_token(entry, definition));
    }
    LW_TRY(read_start_and_end(path.parent_path(), definition));
    return definition;
}

}  // namespace lanewise::llm
