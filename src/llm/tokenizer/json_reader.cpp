#include "llm/tokenizer/json_reader.hpp"

#include "llm/tokenizer/json_settings.hpp"
#include "llm/tokenizer/json_steps.hpp"
#include "llm/tokenizer/json_tables.hpp"
#include "llm/tokenizer/spelling.hpp"
#include "llm/tokenizer/turn_markers.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <charconv>
#include <map>

namespace lanewise::llm {
namespace {

using formats::Json;

constexpr Json::Limits limits{.bytes = 128 << 20, .children = max_tokens};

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

/// By id, so that a later entry replaces an earlier one.
using AddedById = std::map<std::uint32_t, AddedToken>;

Result<void> read_added_token(const Json& entry, std::uint32_t id, Vocabulary& vocabulary, AddedById& all) {
    AddedToken added{.content = std::string(LW_TRY(entry.get<std::string_view>("content"))), .id = id};
    Token* token = LW_TRY(token_slot(vocabulary.tokens, id, entry.file()));
    if (token->spelling != added.content) *token = {added.content, TokenKind::added};
    const bool is_special = LW_TRY(entry.get_or("special", false));
    added.is_control = is_special || marks_turn(added.content) || token->kind == TokenKind::control;
    if (added.is_control) {
        token->kind = TokenKind::control;
    } else if (LW_TRY(entry.get_or("single_word", false))) {
        return unsupported(LW_TRY(entry.at("single_word")));
    }
    added.normalized = LW_TRY(entry.get_or("normalized", !is_special));
    added.takes_space_before = LW_TRY(entry.get_or("lstrip", false));
    added.takes_space_after = LW_TRY(entry.get_or("rstrip", false));
    all[id] = std::move(added);
    return {};
}

Result<AddedById> read_added_tokens(const Json& root, const Json& settings, Vocabulary& vocabulary) {
    AddedById all;
    if (const auto entries = root.find("added_tokens")) {
        for (const Json& entry : LW_TRY(entries->elements())) {
            LW_TRY(read_added_token(entry, LW_TRY(entry.get<std::uint32_t>("id")), vocabulary, all));
        }
    }
    if (const auto entries = settings.find("added_tokens_decoder")) {
        for (const Json& entry : LW_TRY(entries->members())) {
            const std::string key(entry.key());
            std::uint32_t id = 0;
            const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), id);
            if (error != std::errc{} || end != key.data() + key.size()) {
                return failure(ErrorKind::bad_data, "{} should have a token's id as its key", entry.place());
            }
            LW_TRY(read_added_token(entry, id, vocabulary, all));
        }
    }
    return all;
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

Result<void> read_start_and_end(const std::filesystem::path& folder, const Json& settings, Definition& definition,
                                AddedById& added) {
    Vocabulary& vocabulary = definition.vocabulary;
    const std::optional<std::uint32_t> named_start = LW_TRY(named_token(settings, "bos_token", vocabulary));
    const std::optional<std::uint32_t> named_end = LW_TRY(named_token(settings, "eos_token", vocabulary));
    // To transformers a token with a role is special, whatever the tokenizer.json says.
    for (const std::optional<std::uint32_t> id : {named_start, named_end}) {
        if (!id) continue;
        Token& token = vocabulary.tokens[*id];
        token.kind = TokenKind::control;
        added.try_emplace(*id, token.spelling, *id).first->second.is_control = true;
    }
    std::optional<std::uint32_t>& start = definition.start_token;
    std::optional<std::uint32_t>& end = definition.end_token;
    if (!start) start = named_start;
    end = named_end;
    if (!start || !end) {
        const Json config = LW_TRY(read_optional_json(folder / "config.json"));
        if (!start) start = numbered_token(config, "bos_token_id", vocabulary);
        if (!end) end = numbered_token(config, "eos_token_id", vocabulary);
    }
    definition.adds_start_token = LW_TRY(settings.get_or("add_bos_token", definition.adds_start_token));
    // Settings that name only an end token, as Qwen's do, give a template no bos_token.
    const bool names_roles = named_start || named_end;
    definition.chat.start_text = spelling_of(vocabulary, names_roles ? named_start : start);
    definition.chat.end_text = spelling_of(vocabulary, end);
    return {};
}

}  // namespace

Result<Definition> read_json_tokenizer(const std::filesystem::path& path) {
    const formats::MappedFile file = LW_TRY(formats::MappedFile::open(path));
    const Json root = LW_TRY(Json::parse(file.characters(), file.name(), limits));
    const Json model = LW_TRY(root.at("model"));
    LW_TRY(check_model(model));

    Definition definition{.file = file.name()};
    LW_TRY(read_json_steps(root, definition));
    definition.vocabulary = LW_TRY(read_json_tables(file));
    LW_TRY(read_model_options(model, definition.vocabulary));
    const std::filesystem::path folder = path.parent_path();
    const Json settings = LW_TRY(read_optional_json(folder / "tokenizer_config.json"));
    AddedById added = LW_TRY(read_added_tokens(root, settings, definition.vocabulary));
    definition.chat = LW_TRY(read_chat_templates(folder, settings));
    LW_TRY(read_start_and_end(folder, settings, definition, added));
    for (auto& [id, token] : added) definition.added_tokens.push_back(std::move(token));
    return definition;
}

}  // namespace lanewise::llm
