#include "llm/tokenizer/definition.hpp"

#include "llm/tokenizer/byte_pair_model.hpp"
#include "llm/tokenizer/spelling.hpp"
#include "llm/tokenizer/turn_markers.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise::llm {
namespace {

template <class Step, class Steps>
bool has_step(const Steps& steps) {
    return std::ranges::any_of(steps, [](const auto& step) { return std::holds_alternative<Step>(step); });
}

std::string bytes_of(const Token& token, bool byte_level) {
    if (!token.is_text()) return token.spelling;
    const std::optional<std::uint8_t> byte = byte_of_token(token.spelling);
    if (token.kind == TokenKind::byte && byte) return {static_cast<char>(*byte)};
    if (!byte_level) return replace_all(token.spelling, space_marker, " ");
    return token.kind == TokenKind::added ? token.spelling
                                          : from_byte_alphabet(token.spelling).value_or(token.spelling);
}

Result<void> check_ids(const Definition& definition) {
    const auto check = [&](std::optional<std::uint32_t> id, std::string_view role) -> Result<void> {
        const std::size_t size = definition.vocabulary.tokens.size();
        if (!id || *id < size) return {};
        return failure(ErrorKind::bad_data, "the {} token is {}, but there are only {} tokens", role, *id, size);
    };
    LW_TRY(check(definition.start_token, "start"));
    LW_TRY(check(definition.vocabulary.unknown, "unknown"));
    LW_TRY(check(definition.end_token, "end"));
    for (const std::uint32_t id : definition.stop_tokens) LW_TRY(check(id, "end"));
    return {};
}

Result<void> check_ranges(const MarkedText& text) {
    std::size_t done = 0;
    for (const auto [begin, end] : text.trusted) {
        if (begin < done || end < begin || end > text.bytes.size()) {
            return failure(ErrorKind::invalid_argument,
                           "the trusted bytes {} to {} are out of order, or beyond the text's {} bytes", begin, end,
                           text.bytes.size());
        }
        done = end;
    }
    return {};
}

void complete_stop_tokens(Definition& definition) {
    std::vector<std::uint32_t>& stops = definition.stop_tokens;
    if (definition.end_token) stops.push_back(*definition.end_token);
    for (const AddedToken& token : definition.added_tokens) {
        const bool only_starts = token.id == definition.start_token && definition.adds_start_token;
        if (token.is_control && ends_turn(token.content) && !only_starts) stops.push_back(token.id);
    }
    std::ranges::sort(stops);
    stops.erase(std::ranges::unique(stops).begin(), stops.end());
}

struct Piece {
    std::string bytes;
    bool is_text;
};

class BytePairTokenizer final : public Tokenizer {
public:
    static Result<std::unique_ptr<Tokenizer>> create(Definition definition) {
        LW_TRY(check_ids(definition));
        complete_stop_tokens(definition);
        const bool byte_level = definition.is_byte_level();
        std::vector<Piece> pieces;
        pieces.reserve(definition.vocabulary.tokens.size());
        for (const Token& token : definition.vocabulary.tokens)
            pieces.push_back({bytes_of(token, byte_level), token.is_text()});
        BytePairModel model = LW_TRY(BytePairModel::create(std::exchange(definition.vocabulary, {})));

        auto tokenizer =
            std::make_unique<BytePairTokenizer>(std::move(definition), std::move(model), std::move(pieces));
        for (AddedToken token : tokenizer->definition_.added_tokens) {
            if (token.normalized) token.content = LW_TRY(normalize(tokenizer->definition_.normalizers, token.content));
            if (token.content.size() > max_token_size) {
                return failure(ErrorKind::bad_data, "token {} has {} bytes once normalized; the limit is {}", token.id,
                               token.content.size(), max_token_size);
            }
            tokenizer->has_normalized_control_ |= token.normalized && token.is_control;
            (token.normalized ? tokenizer->normalized_tokens_ : tokenizer->raw_tokens_).add(token);
        }
        return tokenizer;
    }

    BytePairTokenizer(Definition definition, BytePairModel model, std::vector<Piece> pieces)
        : definition_(std::move(definition)),
          model_(std::move(model)),
          pieces_(std::move(pieces)),
          adds_space_(has_step<Prepend>(definition_.normalizers) || has_step<EnsureSpace>(definition_.pre_tokenizers)) {
    }

    [[nodiscard]] Result<std::vector<std::uint32_t>> encode(std::string_view text) const override {
        return encode(text, {});
    }

    [[nodiscard]] Result<std::vector<std::uint32_t>> encode(const MarkedText& text) const override {
        LW_TRY(check_ranges(text));
        return encode(text.bytes, text.trusted);
    }

    [[nodiscard]] std::string_view piece(std::uint32_t id, bool starts_text) const override {
        if (id >= pieces_.size() || !pieces_[id].is_text) return {};
        const std::string_view bytes = pieces_[id].bytes;
        return starts_text && adds_space_ && bytes.starts_with(' ') ? bytes.substr(1) : bytes;
    }

    [[nodiscard]] std::string_view spelling(std::uint32_t id) const override {
        return id < pieces_.size() ? pieces_[id].bytes : std::string_view();
    }

    [[nodiscard]] std::uint32_t size() const override { return static_cast<std::uint32_t>(pieces_.size()); }
    [[nodiscard]] std::optional<std::uint32_t> start_token() const override { return definition_.start_token; }
    [[nodiscard]] bool adds_start_token() const override {
        return definition_.adds_start_token && definition_.start_token;
    }
    [[nodiscard]] std::span<const std::uint32_t> stop_tokens() const override { return definition_.stop_tokens; }
    [[nodiscard]] const ChatSettings& chat() const override { return definition_.chat; }

private:
    [[nodiscard]] Result<std::vector<std::uint32_t>> encode(std::string_view text,
                                                            std::span<const ByteRange> trusted) const {
        LW_TRY(check_text_size(text.size()));
        std::vector<std::uint32_t> ids;
        BytePairModel::Scratch scratch;
        const WordSink encode_word = [&](std::string_view word) { model_.encode(word, scratch, ids); };
        const AddedTokens::TextSink encode_normalized = [&](std::string_view part) {
            return for_each_word(definition_.pre_tokenizers, part, ids.empty(), encode_word);
        };
        LW_TRY(raw_tokens_.split(text, trusted, ids, [&](std::string_view part) -> Result<void> {
            MarkedText normal{.bytes = std::string(part)};
            if (has_normalized_control_) {
                const auto begin = static_cast<std::size_t>(part.data() - text.data());
                normal.trusted = ranges_within(trusted, {begin, begin + part.size()});
            }
            normal = LW_TRY(normalize(definition_.normalizers, std::move(normal)));
            return normalized_tokens_.split(normal.bytes, normal.trusted, ids, encode_normalized);
        }));
        return ids;
    }

    Definition definition_;  ///< Its vocabulary has moved to `model_`.
    BytePairModel model_;
    std::vector<Piece> pieces_;
    bool adds_space_;
    bool has_normalized_control_ = false;
    AddedTokens raw_tokens_, normalized_tokens_;
};

}  // namespace

bool Definition::is_byte_level() const { return has_step<SpellBytes>(pre_tokenizers); }

std::optional<Merge> parse_merge(std::string_view line) {
    const std::size_t space = line.find(' ', 1);
    if (space == std::string_view::npos) return std::nullopt;
    return Merge(line.substr(0, space), line.substr(space + 1));
}

std::string spelling_of(const Vocabulary& vocabulary, std::optional<std::uint32_t> id) {
    return id && *id < vocabulary.tokens.size() ? vocabulary.tokens[*id].spelling : "";
}

Result<std::unique_ptr<Tokenizer>> make_tokenizer(Definition definition) {
    const std::string file = definition.file;
    auto tokenizer = BytePairTokenizer::create(std::move(definition));
    if (!tokenizer) return std::unexpected(in_file(file, tokenizer.error()));
    return tokenizer;
}

Error in_file(std::string_view file, const Error& error) {
    return {error.kind(), text("{}: {}", file, error.message())};
}

}  // namespace lanewise::llm
