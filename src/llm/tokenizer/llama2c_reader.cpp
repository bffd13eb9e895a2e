#include "llm/tokenizer/llama2c_reader.hpp"

#include "formats/byte_reader.hpp"
#include "llm/tokenizer/spelling.hpp"
#include "message/message.hpp"

namespace lanewise::llm {
namespace {

// The format does not mark control tokens: they have SentencePiece's usual ids.
constexpr std::uint32_t unknown_token = 0;
constexpr std::uint32_t start_token = 1;
constexpr std::uint32_t end_token = 2;

}  // namespace

bool looks_like_llama2c_tokenizer(const formats::MappedFile& file) {
    if (file.bytes().size() < sizeof(std::uint32_t)) return false;
    const auto longest = formats::load<std::uint32_t>(file.bytes().data());
    return longest > 0 && longest <= max_token_size;
}

Result<Definition> read_llama2c_tokenizer(const formats::MappedFile& file) {
    formats::ByteReader reader(file.bytes(), file.name());
    const auto longest = LW_TRY(reader.read<std::uint32_t>("the longest token's length"));
    std::vector<Token> tokens;
    while (reader.remaining() > 0) {
        if (tokens.size() == max_tokens) {
            return failure(ErrorKind::bad_data, "{}: it has more tokens than the limit of {}", file.name(), max_tokens);
        }
        const auto score = LW_TRY(reader.read<float>("a token's score"));
        const auto length = LW_TRY(reader.read<std::uint32_t>("a token's length"));
        if (length == 0 || length > longest) {
            return failure(ErrorKind::bad_data, "{}: corrupt: token {} has {} bytes, but the header allows 1 to {}",
                           file.name(), tokens.size(), length, longest);
        }
        const std::string_view bytes(reinterpret_cast<const char*>(LW_TRY(reader.take(length, "a token")).data()),
                                     length);
        const TokenKind kind = tokens.size() <= end_token ? TokenKind::control
                               : byte_of_token(bytes)     ? TokenKind::byte
                                                          : TokenKind::normal;
        tokens.push_back({replace_all(bytes, " ", space_marker), kind, score});
    }
    // The file pads their names with newlines.
    std::vector<AddedToken> controls;
    for (std::uint32_t id = 0; id <= end_token && id < tokens.size(); ++id) {
        std::erase(tokens[id].spelling, '\n');
        controls.push_back({.content = tokens[id].spelling, .id = id, .is_control = true});
    }
    // These models were trained on texts that only the start token separates.
    Definition definition{.added_tokens = std::move(controls),
                          .normalizers = {Prepend{" "}},
                          .pre_tokenizers = {MarkSpaces{}},
                          .vocabulary = {.tokens = std::move(tokens), .unknown = unknown_token},
                          .start_token = start_token,
                          .end_token = end_token,
                          .adds_start_token = true,
                          .stop_tokens = {start_token},
                          .file = file.name()};
    definition.chat = {.source = file.name(),
                       .start_text = spelling_of(definition.vocabulary, start_token),
                       .end_text = spelling_of(definition.vocabulary, end_token)};
    return definition;
}

}  // namespace lanewise::llm
