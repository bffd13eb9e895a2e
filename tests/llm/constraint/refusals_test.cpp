#include "llm/constraint/constraints.hpp"

namespace lanewise::test {
namespace {

constexpr ErrorKind unsupported = ErrorKind::unsupported, invalid = ErrorKind::invalid_argument;

void check_refusal(const Result<Constraint>& result, ErrorKind kind, std::string_view words) {
    CAPTURE(words);
    const Error error = error_of(result);
    INFO(error.message());
    CHECK(error.kind() == kind);
    CHECK(error.message().contains(words));
}

void check_refused(std::string_view schema, ErrorKind kind, std::string_view words) {
    INFO(schema.substr(0, 200));
    check_refusal(constraint_of(schema), kind, words);
}

void check_pattern_refused(std::string_view pattern, ErrorKind kind, std::string_view words) {
    check_refusal(Constraint::from_schema(JsonValue::Object{{"pattern", pattern}}), kind, words);
}

/// The patterns for 0 to count - 1, with commas between. In each, @ is the number and % the next.
std::string numbered(std::string_view pattern, int count) {
    std::string list;
    for (int number = 0; number < count; ++number) {
        if (number > 0) list += ',';
        for (const char byte : pattern) {
            list += byte == '@' ? std::to_string(number) : byte == '%' ? std::to_string(number + 1) : std::string{byte};
        }
    }
    return list;
}

TEST_CASE("a keyword that cannot be honoured is refused by name and path", "[constraint]") {
    for (const std::string keyword :
         {R"("not":{"type":"null"})", R"("if":{},"then":{})", R"("multipleOf":2)", R"("contains":{})",
          R"("uniqueItems":true)", R"("unevaluatedItems":false)", R"("unevaluatedProperties":false)",
          R"("minProperties":1)", R"("maxProperties":1)", R"("patternProperties":{"a":{}})", R"("$dynamicRef":"#a")",
          R"("dependentRequired":{"a":["b"]})", R"("dependentSchemas":{"a":{}})", R"("dependencies":{"a":["b"]})",
          R"("$ref":"other.json")", R"("$ref":"#anchor")", R"("oneOf":[{"type":"integer"},{"type":"number"}])"}) {
        check_refused(R"({"properties":{"a/b":{"items":{)" + keyword + "}}}}", unsupported,
                      "#/properties/a~1b/items: '" + keyword.substr(1, keyword.find('"', 1) - 1) + "'");
    }
    check_refused(R"({"propertyNames":{"anyOf":[{"const":"a"},{"minLength":2}]}})", unsupported, "'propertyNames'");
    check_refused(R"({"type":"integer","minimum":1e30})", unsupported, "'minimum'");
}

TEST_CASE("a keyword that asks for nothing is not refused", "[constraint]") {
    must(constraint_of(R"({"uniqueItems":false,"minProperties":0,"if":{},"patternProperties":{},"not":false})"));
    must(constraint_of(R"({"multipleOf":3,"type":"string","$defs":{"unused":{"contains":{}}}})"));
    must(constraint_of(R"({"anyOf":[{"not":{}},{"type":"string"}]})"));
}

TEST_CASE("a malformed schema is an invalid argument", "[constraint]") {
    for (const std::string keyword :
         {R"("type":"text")", R"("type":[1])", R"("enum":1)", R"("anyOf":[])", R"("allOf":{})", R"("minimum":"1")",
          R"("minLength":-1)", R"("maxItems":1.5)", R"("pattern":1)", R"("required":"a")", R"("required":[1])",
          R"("properties":[])", R"("$ref":1)", R"("$ref":"#/none")", R"("nullable":1)"}) {
        check_refused("{" + keyword + "}", invalid, "#: '" + keyword.substr(1, keyword.find('"', 1) - 1) + "'");
    }
    check_refused("null", invalid, "should be an object");
    check_refused(R"({"items":3})", invalid, "#/items: should be an object");
    check_refusal(Constraint::from_schema(JsonValue::Object{{"const", "\x80"}}), invalid, "UTF-8");
    check_refusal(Constraint::from_schema(JsonValue::Object{{"minimum", std::numeric_limits<double>::quiet_NaN()}}),
                  invalid, "not finite");
}

TEST_CASE("an unsatisfiable schema is an invalid argument", "[constraint]") {
    for (const char* schema :
         {"false", R"({"enum":[]})", R"({"type":"string","const":1})", R"({"allOf":[{"const":1},{"const":2}]})",
          R"({"type":"integer","minimum":0.1,"maximum":0.9})", R"({"type":"number","minimum":1,"exclusiveMaximum":1})",
          R"({"type":"string","pattern":"^(aa)*$","minLength":3,"maxLength":3})",
          R"({"type":"string","pattern":"\\ud800"})", R"({"type":"array","items":false,"minItems":1})",
          R"({"type":"object","required":["a"],"additionalProperties":false})",
          R"({"type":"object","required":["a"],"propertyNames":false})",
          R"({"type":"object","properties":{"a":{"$ref":"#"}},"required":["a"]})"}) {
        check_refused(schema, invalid, "no value");
    }
    check_refused(R"({"type":"object","properties":{"a":{"enum":[]}},"required":["a"]})", invalid, "#/properties/a:");
}

TEST_CASE("a cycle of references that consumes nothing is an invalid argument", "[constraint]") {
    check_refused(R"({"$ref":"#"})", invalid, "'$ref' leads back");
    check_refused(R"({"items":{"anyOf":[{"type":"null"},{"allOf":[{"$ref":"#/items"}]}]}})", invalid, "leads back");
}

TEST_CASE("a pattern that is malformed or not regular is refused", "[constraint]") {
    for (const char* pattern : {"(", ")", "[a", "*", "a**", "a{2,1}", "[b-a]", "\\", "\\xg", "\\u{110000}", "(?<a"}) {
        check_pattern_refused(pattern, invalid, "#: 'pattern'");
    }
    for (const char* pattern :
         {"(a)\\1", "\\b", "(?<=a)", "a(?=b)", "(?i)a", "a++", "\\p{Greek}", "[[:alpha:]]", "a{,2}"}) {
        check_pattern_refused(pattern, unsupported, "#: 'pattern'");
    }
}

TEST_CASE("a schema beyond a limit is refused with the limit", "[constraint]") {
    JsonValue deep = true;
    for (int level = 0; level < 129; ++level) deep = JsonValue::Object{{"items", deep}};
    check_refusal(Constraint::from_schema(deep), unsupported, "the limit is 128");
    check_refused(R"({"examples":[)" + numbered("0", 100'000) + "]}", unsupported, "the limit is 100000");
    check_refused(R"({"title":")" + std::string(1 << 20, 'a') + "\"}", unsupported, "the limit is 1048576");
    check_refused(R"({"minLength":1000001})", unsupported, "the limit is 1000000");
    check_refused(R"({"anyOf":[)" + numbered(R"({"const":@})", 1025) + "]}", unsupported, "the limit is 1024");
    check_refused(R"({"allOf":[)" + numbered(R"({"anyOf":[{"minimum":@},{"maximum":@}]})", 40) + "]}", unsupported,
                  "the limit is 1024");
    check_refused(R"({"$ref":"#/0",)" + numbered(R"("@":{"$ref":"#/%"})", 1000) + R"(,"1000":true})", unsupported,
                  "the limit is 128");
    check_pattern_refused(repeated("(", 10'000), unsupported, "the limit of 64");
    check_pattern_refused("(a{1000}){1000}", unsupported, "the limit is 20000");
    check_pattern_refused("a[ab]{30}$", unsupported, "the limit is 20000");
    check_pattern_refused("(((){9999}){9999}){9999}", unsupported, "steps");
    check_refused(R"({"pattern":"^a{1000}","minLength":1000000})", unsupported, "steps");
}

TEST_CASE("a large schema within the limits is followed", "[constraint]") {
    CHECK(accepts(must(constraint_of(R"({"enum":[)" + numbered(R"("name @")", 10'000) + "]}")), R"("name 9999")"));
    CHECK(accepts(must(constraint_of(R"({"oneOf":[)" + numbered(R"({"const":@})", 1024) + "]}")), "1023"));
    CHECK(accepts(must(constraint_of(R"({"properties":{)" + numbered(R"("p@":{"type":"string"})", 5000) + "}}")),
                  R"({"p7":"","p4999":""})"));
    const std::string doubling = numbered(R"("@":{"allOf":[{"$ref":"#/%"},{"$ref":"#/%"}]})", 60);
    CHECK(accepts(must(constraint_of(R"({"$ref":"#/0",)" + doubling + R"(,"60":{"const":1}})")), "1"));
}

TEST_CASE("readings beyond the limit are dropped, and the rest still end", "[constraint]") {
    const std::string half = R"({"items":{"anyOf":[)" + numbered(R"({"const":"X @"})", 1000) + "]}}";
    std::string schema = R"({"anyOf":[)" + half + "," + half + "]}";
    for (std::size_t index = 0; index < schema.size(); ++index) {
        if (schema[index] == 'X') schema[index] = index < schema.size() / 2 ? 'a' : 'b';
    }
    const Constraint constraint = must(constraint_of(schema));
    CHECK(accepts(constraint, R"(["a 999"])"));
    CHECK(accepts(constraint, R"(["b 23","b 999"])"));
    CHECK_FALSE(constraint.allows(R"(["b 24)"));
}

}  // namespace
}  // namespace lanewise::test
