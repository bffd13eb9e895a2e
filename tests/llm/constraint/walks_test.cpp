// Random walks through schemas, judged by jsonschema and pydantic, which LANEWISE_ORACLE_PYTHON runs.

#include "cli/process.hpp"
#include "llm/constraint/constraints.hpp"
#include "support/temporary_folder.hpp"

#include <random>

namespace lanewise::test {
namespace {

constexpr const char* oracle_script =
#include "schema_oracle.inc"
    ;

void ask_oracle(const cli::Arguments& question, const TemporaryFolder& folder) {
    const char* python = std::getenv("LANEWISE_ORACLE_PYTHON");
    if (python == nullptr || *python == '\0') SKIP("LANEWISE_ORACLE_PYTHON names no Python with jsonschema");
    cli::Arguments arguments{python, folder.write("oracle.py", oracle_script)};
    arguments.append_range(question);
    const cli::FinishedProcess finished = must(cli::run_process(arguments, cli::Capture::output_and_errors));
    INFO(finished.output);
    REQUIRE(finished.status == 0);
}

/// Every byte, then tokens that span JSON's tokens, split characters and escapes, repeat another or are empty.
std::vector<std::string_view> test_pieces() {
    static char bytes[256];
    std::vector<std::string_view> pieces(256);
    for (int byte = 0; byte < 256; ++byte) pieces[byte] = {&(bytes[byte] = static_cast<char>(byte)), 1};
    pieces.append_range(std::initializer_list<std::string_view>{
        "{\"",      "\":",      "\": \"",   "\",\"",    "\"}",      "\"]",    "\"},",  "}}",       "]]",
        "[{",       "{}",       "[]",       "\"\"",     "\"a\":",   "1,",     "0}",    "9]",       "\n  ",
        "true",     "null",     "false,",   "00",       "99",       "999999", "0.",    ".5",       "e-",
        "e99",      "ab",       "kind",     "é",        "世",       "😀",     "é\"",   "\xE4\xB8", "\x96\"",
        "\x98\x80", "\xF0\x9F", "\xA9\xC3", "\xED\xA0", "\xC0\x80", "\\u",    "\\u00", "\\ud83d",  "\\ude00",
        "\\uD",     "\\n",      "\\\"",     "02-29",    "ab",       "\"",     ""});
    return pieces;
}

/// A whole document. A walk prefers closing bytes ever more, which ends it unless it is caught in a dead end.
std::string walk(Constraint constraint, std::mt19937& random, bool compares_tokens) {
    static const std::vector<std::string_view> pieces = test_pieces();
    static const llm::TokenTrie trie(pieces);
    std::string document;
    std::vector<bool> allowed;
    for (std::size_t step = 0; step < 20'000; ++step) {
        if (constraint.must_end() || (constraint.may_end() && random() % 6 == 0)) return document;
        if (compares_tokens) {
            constraint.allowed_tokens(trie, allowed);
            REQUIRE(allowed.size() == pieces.size());
            for (std::size_t token = 0; token < pieces.size(); ++token) {
                if (allowed[token] == (!pieces[token].empty() && constraint.allows(pieces[token]))) continue;
                FAIL("allowed_tokens and allows differ on token " << token << " after " << document);
            }
        }
        std::string_view piece;
        if (random() % 40 < std::min(step, 30UZ)) {
            for (const std::string_view closer : {"\"", "}", "]"}) {
                if (piece.empty() && constraint.allows(closer)) piece = closer;
            }
        }
        // The stride has no factor in common with the count, so the search meets every piece.
        std::size_t token = random() % 2 == 0 ? random() : 256 + random() % (pieces.size() - 256);
        for (std::size_t left = pieces.size(); piece.empty(); --left, token += 7919) {
            if (left == 0) FAIL("a dead end after " << document);
            if (constraint.allows(pieces[token % pieces.size()])) piece = pieces[token % pieces.size()];
        }
        constraint.advance(piece);
        document += piece;
    }
    FAIL("no end after " << document.substr(0, 1000));
    return document;
}

std::string hexadecimal(std::string_view bytes) {
    std::string digits;
    for (const unsigned char byte : bytes) digits += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
    return digits;
}

void check_given_documents(const Constraint& constraint, const JsonValue& given) {
    for (const char* verdict : {"valid", "invalid"}) {
        for (const JsonValue& document : *given[verdict].as<JsonValue::Array>()) {
            if (accepts(constraint, *document.as<std::string>()) == (*verdict == 'v')) continue;
            FAIL_CHECK("the oracle finds this " << verdict << ": " << *document.as<std::string>());
        }
    }
}

void compare_with_oracle(int random_schemas, int seed) {
    const TemporaryFolder folder;
    ask_oracle({"cases", folder / "cases", std::to_string(random_schemas), std::to_string(seed)}, folder);
    std::mt19937 random(seed);
    std::ifstream cases(folder / "cases");
    std::string walks;
    int walked_schemas = 0;
    for (std::string line; std::getline(cases, line);) {
        const JsonValue given = must(JsonValue::parse(line, "cases"));
        const bool may_fail = given["may_fail"] == true;
        INFO(given["schema"].dump());
        const Result<Constraint> result = Constraint::from_schema(given["schema"]);
        if (!result && may_fail) {
            INFO(result.error().message());
            if (result.error().kind() == ErrorKind::invalid_argument) {
                CHECK(given["valid"].dump() == "[]");
            } else {
                CHECK(result.error().message().contains("'oneOf'") + result.error().message().contains("digits") == 1);
            }
            continue;
        }
        const Constraint constraint = must(result);
        check_given_documents(constraint, given);
        JsonValue::Array documents;
        for (int index = 0; index < (may_fail ? 8 : 40); ++index) {
            documents.emplace_back(hexadecimal(walk(constraint, random, index == 0)));
        }
        walks += JsonValue(JsonValue::Object{{"schema", given["schema"]}, {"documents", documents}}).dump() + '\n';
        ++walked_schemas;
    }
    CHECK(walked_schemas > random_schemas / 2);
    ask_oracle({"judge", folder.write("walks", walks)}, folder);
}

TEST_CASE("walks end in documents that jsonschema accepts, and its verdicts are ours", "[constraint]") {
    compare_with_oracle(300, 1);
}

TEST_CASE("the same holds for many more schemas", "[.][soak]") { compare_with_oracle(8000, 2); }

TEST_CASE("allowed_tokens agrees with allows", "[constraint]") {
    std::mt19937 random(3);
    for (const char* schema :
         {"true", R"({"type":"string","minLength":3,"maxLength":4})",
          R"({"properties":{"a":{"enum":["é","ab",1,10]}},"additionalProperties":{"$ref":"#"}})"}) {
        for (int index = 0; index < 10; ++index) walk(must(constraint_of(schema)), random, true);
    }
}

TEST_CASE("allowed_tokens agrees with allows where no two tokens reach the same position", "[constraint]") {
    std::vector<std::string> numbers(60'000);
    for (std::size_t index = 0; index < numbers.size(); ++index) numbers[index] = std::to_string(index);
    const std::vector<std::string_view> pieces(numbers.begin(), numbers.end());
    std::vector<bool> allowed, expected(numbers.size(), false);
    std::fill_n(expected.begin(), 45'679, true);
    must(constraint_of(R"({"maximum":45678})")).allowed_tokens(llm::TokenTrie(pieces), allowed);
    CHECK((allowed == expected));
}

TEST_CASE("an empty vocabulary allows nothing", "[constraint]") {
    std::vector<bool> allowed{true};
    must(constraint_of("true")).allowed_tokens(llm::TokenTrie({}), allowed);
    CHECK(allowed.empty());
}

}  // namespace
}  // namespace lanewise::test
