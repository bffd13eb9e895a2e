// A JSON schema, and then a walk through what it allows, which must meet no dead end and may end only as JSON.

#include "formats/json_value.hpp"
#include "llm/constraint/constraint.hpp"
#include "sections.hpp"

#include <cstdlib>

namespace {

using namespace lanewise;

/// The first that is allowed, from `wanted` on.
char allowed_byte(const llm::Constraint& constraint, char wanted) {
    for (int offset = 0; offset < 256; ++offset) {
        const auto byte = static_cast<char>(wanted + offset);
        if (constraint.allows({&byte, 1})) return byte;
    }
    std::abort();
}

void check_tokens(const llm::Constraint& constraint) {
    static constexpr std::string_view pieces[] = {"\"", "\"a", "\":", "\",\"", "a", "a\"}",     "1", "1,", "1e",
                                                  "[",  "[{",  "]]",  "null",  "é", "\xE4\xB8", " ", "\\u"};
    static const llm::TokenTrie trie(pieces);
    std::vector<bool> allowed;
    constraint.allowed_tokens(trie, allowed);
    for (std::size_t token = 0; token < std::size(pieces); ++token) {
        if (allowed[token] != constraint.allows(pieces[token])) std::abort();
    }
}

void check_document(const std::string& document) {
    // An integer of 19 digits can lie below -2^63, which is JSON but no JsonValue.
    if (!formats::JsonValue::parse(document, "document") && !document.contains("-9")) std::abort();
}

}  // namespace

/// The sections are the schema and the bytes that a model would like to write.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const auto [json, wishes] = test::sections<2>(data, size);
    const auto schema = formats::JsonValue::parse(json, "schema");
    if (!schema) return 0;
    auto constraint = llm::Constraint::from_schema(*schema);
    if (!constraint) return 0;

    std::string document;
    for (const char wanted : wishes.substr(0, 256)) {
        if (constraint->must_end()) break;
        document += allowed_byte(*constraint, wanted);
        constraint->advance({&document.back(), 1});
        if (constraint->may_end()) check_document(document);
    }
    check_tokens(*constraint);
    return 0;
}
