#include "llm/constraint/constraints.hpp"

namespace lanewise::test {
namespace {

using Texts = std::initializer_list<std::string_view>;

/// Each of `stopped` is allowed up to its last byte, and no further.
void check_schema(std::string_view schema, Texts accepted, Texts stopped) {
    const Constraint constraint = must(constraint_of(schema));
    for (const std::string_view document : accepted) {
        CAPTURE(schema, document);
        CHECK(accepts(constraint, document));
    }
    for (const std::string_view start : stopped) {
        CAPTURE(schema, start);
        CHECK(constraint.allows(start.substr(0, start.size() - 1)));
        CHECK_FALSE(constraint.allows(start));
    }
}

void check_pattern(std::string_view pattern, Texts matching, Texts others) {
    const Constraint constraint = must(Constraint::from_schema(JsonValue::Object{{"pattern", pattern}}));
    for (const bool matches : {true, false}) {
        for (const std::string_view string : matches ? matching : others) {
            CAPTURE(pattern, string);
            CHECK(accepts(constraint, JsonValue(string).dump()) == matches);
        }
    }
}

TEST_CASE("any value follows JSON's grammar", "[constraint]") {
    check_schema(
        "{}", {"null", "-0", "1.5E+10", R"("\/\b\u00e9\uD83D\ude00é")", R"([ 1 , {"a" : [ ] , "":{}} ])"},
        {" ",  "1 ",          "[] ", "01",        "+",     ".",     "1.e",  "[1,]",   "[,",        "[1 2", "[1.]",
         "{1", R"({"a":1,})", "[}",  R"({"a":})", "truee", "[tru]", "\"\n", R"("\x)", R"("\u12")", "N",    "1e100"});
}

TEST_CASE("strings are well-formed UTF-8 with no lone surrogate", "[constraint]") {
    check_schema("true", {"\"\xE0\xA0\x80\xED\x9F\xBF\xF0\x90\x80\x80\xF4\x8F\xBF\xBF\x7F\""},
                 {"\"\x80", "\"\xC1", "\"\xC3\"", "\"\xE0\x9F", "\"\xED\xA0", "\"\xF0\x8F", "\"\xF4\x90", "\"\xF5",
                  "\"\xE4\xB8\xC3", R"("\udc)", R"("\ud800")", R"("\ud800\n)", R"("\ud800\udb)"});
}

TEST_CASE("a text ends only where it is whole", "[constraint]") {
    Constraint constraint = must(constraint_of(R"({"type":"integer","minimum":10,"maximum":120})"));
    CHECK_FALSE(constraint.may_end());
    constraint.advance("1");
    CHECK_FALSE(constraint.may_end());
    Constraint copy = constraint;
    constraint.advance("2");
    CHECK((constraint.may_end() && !constraint.must_end()));
    copy.advance("3x");
    copy.advance("3");
    CHECK(copy.must_end());
}

TEST_CASE("numbers keep their bounds, exactly and as doubles", "[constraint]") {
    check_schema(R"({"type":"integer","exclusiveMinimum":-5.5,"exclusiveMaximum":250})", {"-5", "0", "249"},
                 {"-6", "-10", "250", "1.", "1e"});
    check_schema(R"({"type":"integer","minimum":9007199254740993,"maximum":9007199254740993})", {"9007199254740993"},
                 {"9007199254740992"});
    check_schema(R"({"exclusiveMinimum":0,"exclusiveMaximum":1})", {"0.9999999999999999", "0.5e-3", "0.05e1"},
                 {"1", "-", "0.99999999999999999", "0.00000000000000000000", "0.5e1"});
    check_schema(R"({"minimum":0.1,"maximum":0.3})", {"0.1", "0.30"}, {"0.0", "0.301", "0.2e-1"});
    check_schema(R"({"minimum":-300,"maximum":-2})", {"-2", "-3e2", "-20e-1"}, {"0", "-1.", "-4e2", "-19e-1"});
    check_schema(R"({"minimum":1,"exclusiveMinimum":true,"multipleOf":1})", {"2"}, {"0", "2."});
    check_schema(R"({"minimum":0})", {"1e-05", "1e99"}, {"-"});
}

TEST_CASE("lengths count code points and look ahead through a pattern", "[constraint]") {
    check_schema(R"({"minLength":2,"maxLength":2})", {R"("😀\ud83d\ude00")", R"("\né")"},
                 {R"("é")", R"("ab\)", "\"ab\xC3"});
    check_schema(R"({"pattern":"^(aaa|bb)+$","minLength":4,"maxLength":4})", {R"("bbbb")"}, {"\"a", "\"bb\""});
    check_schema(R"({"pattern":"^[é😀]$"})", {R"("\u00E9")", R"("\ud83d\ude00")"},
                 {"\"\xC4", "\"\xF0\x9F\x99", R"("\u01)", R"("\ud83c)", R"("\ud83d\udf)"});
}

TEST_CASE("patterns follow ECMA-262", "[constraint]") {
    check_pattern("b+c", {"abbcd"}, {"ac", ""});
    check_pattern("^a|b$", {"ax", "xb"}, {"xa", "b\n"});
    check_pattern(R"(^(?<x>a{2,3}?|(?:b{2,})*)$)", {"aa", "aaa", "", "bbb"}, {"a", "aaaa", "b"});
    check_pattern(R"(^\w\W\d\D\s\S.$)", {"_é1x\u00a0y😀"}, {"é.1x yz", "a.1x y\r"});
    check_pattern(R"(^[\w-.][^\]a-c][+-][^][\b]$)", {"-d-\n\b"}, {",d-x\b", "a]-x\b"});
    check_pattern(R"(^\x41\u0042\u{43}\cJ\t\ud83d\ude00\.a{b}$)", {"ABC\n\t😀.a{b}"}, {});
    check_pattern(R"(^\p{Lu}\p{L}+\P{N}$)", {"Éa世!"}, {"éa!", "Éa٣"});
    check_pattern(R"(^(?=.*\d)(?!a).{2}$)", {"b1"}, {"a1", "bb"});
    check_pattern("(a*)*$^|[]", {""}, {"a"});
}

TEST_CASE("formats keep the calendar", "[constraint]") {
    check_schema(R"({"format":"date"})", {R"("2024-02-29")", R"("2000-02-29")", R"("0001-12-31")"},
                 {R"("1900-02-29)", R"("2023-02-29)", R"("2024-04-31)", R"("2024-13)", R"("0000)"});
    check_schema(R"({"format":"time"})", {R"("23:59:59.123-08:00")"}, {R"("24)", R"("12:00:00")"});
    check_schema(R"({"format":"colour","title":1,"x-other":{"not":{}}})", {R"("any")"}, {});
}

TEST_CASE("properties come in order, and others only where they are asked for", "[constraint]") {
    check_schema(R"({"properties":{"b":{},"a":{},"ab":{},"no":false},"required":["a"]})",
                 {R"({"a":1})", R"({"b":1,"a":2,"ab":3})"},
                 {"{}", R"({"ab)", R"({"b":1})", R"({"a":1,"b)", R"({"a":1,"n)", R"({"a":1,"ab":2,)"});
    check_schema(R"({"properties":{"a":{"type":"null"}},"required":["r"],"additionalProperties":{"type":"integer"}})",
                 {R"({"a":null,"r":1,"ab":2,"":3})"}, {R"({"r":1,"a")", R"({"r":1,"\u0061")", R"({"r":n)", R"({"x)"});
    check_schema(R"({"propertyNames":{"enum":["x","y"]}})", {R"({"x":1,"y":2})"}, {R"({"z)"});
    check_schema(R"({"allOf":[{"properties":{"a":{"minimum":2}}},{"properties":{"b":{},"a":{"maximum":2}}}]})",
                 {R"({"a":2,"b":1})"}, {R"({"a":3)"});
}

TEST_CASE("arrays keep their prefix and counts", "[constraint]") {
    check_schema(R"({"prefixItems":[{"const":1}],"items":{"type":"null"},"minItems":2,"maxItems":3})",
                 {"[1,null]", "[1,null,null]"}, {"[1]", "[n", "[1,null,null,"});
    check_schema(R"({"items":[{"const":1}],"additionalItems":false})", {"[]", "[1]"}, {"[1,"});
}

TEST_CASE("enum, const and nullable meet the other keywords", "[constraint]") {
    check_schema(R"({"enum":[1,12,2.0,"a","abc",[1,{"k":null}]],"maxLength":2})",
                 {"1", "12", "2", "2.0", R"("a")", R"([1, {"k": null}])"}, {"13", R"("ab)", "[1]", "[1,{}"});
    check_schema(R"({"type":"string","enum":["a",1],"nullable":true})", {"null", R"("a")"}, {"1"});
}

TEST_CASE("references resolve as JSON Pointers within their resource", "[constraint]") {
    check_schema(R"({"$ref":"#/definitions/a~1b%20~01/0","definitions":{"a/b ~1":[{"const":1}]}})", {"1"}, {"2"});
    check_schema(R"({"items":{"$id":"inner","$ref":"#/$defs/a","$defs":{"a":{"const":1}}},"$defs":{"a":{"const":2}}})",
                 {"[1]"}, {"[2"});
}

TEST_CASE("oneOf holds where its branches are apart", "[constraint]") {
    check_schema(R"({"type":"object","required":["k"],"oneOf":[{"properties":{"k":{"const":1},"a":{}}},
                                                               {"properties":{"k":{"const":2},"b":{}}}]})",
                 {R"({"k":1,"a":0})", R"({"k":2,"b":0})"}, {R"({"k":1,"b)"});
    check_schema(R"({"oneOf":[{"type":"object","properties":{"a":{}},"required":["a"]},
                              {"type":"object","properties":{"b":{}},"required":["b"]}]})",
                 {R"({"a":0})", R"({"b":0})"}, {R"({"a":0,)"});
    check_schema(R"({"oneOf":[{"const":"auto"},{"type":"string","pattern":"^\\d+$"},{"type":"integer"}]})",
                 {R"("auto")", R"("12")", "12"}, {R"("b)"});
}

TEST_CASE("alternatives that stay open at every level do not multiply", "[constraint]") {
    check_schema(R"({"anyOf":[{"type":"null"},{"type":"array","prefixItems":[{"$ref":"#"},{"const":1}],"items":false},
                              {"type":"array","prefixItems":[{"$ref":"#"},{"const":2},{}],"items":false}]})",
                 {repeated("[", 60) + "null" + repeated(",1],2,0]", 30)}, {repeated("[", 60) + "null,1,"});
}

TEST_CASE("white space, digits and nesting are bounded with no dead end", "[constraint]") {
    const std::string deepest = repeated("[", 64) + "1" + repeated("]", 64);
    check_schema("true", {"[ ]", deepest},
                 {"[  ", "[\n", repeated("1", 19), "0." + repeated("1", 21), repeated("[", 65)});
    CHECK(JsonValue::parse(deepest, "document").has_value());
    check_schema(R"({"type":"integer"})", {"-9223372036854775808"}, {repeated("1", 20)});
    check_schema(R"({"type":"object","properties":{"a":{"$ref":"#"},"b":{"type":"array"}},"required":["b"]})", {},
                 {repeated(R"({"a":)", 62) + R"({"a)"});
}

}  // namespace
}  // namespace lanewise::test
