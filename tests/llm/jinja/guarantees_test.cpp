// What Jinja2 cannot vouch for: errors, limits and trust.

#include "llm/jinja/template.hpp"
#include "support/outcome.hpp"

#include <random>
#include <thread>

namespace lanewise::test {
namespace {

using formats::JsonValue;
using llm::MarkedText;
using llm::jinja::Template;

Result<MarkedText> render(std::string_view source, const JsonValue& variables = JsonValue::Object{},
                          const std::vector<std::string_view>& trusted_paths = {}) {
    return LW_TRY(Template::compile(source, "chat")).render(variables, trusted_paths);
}

std::string repeated(std::string_view text, std::size_t count) {
    std::string result;
    while (count-- > 0) result += text;
    return result;
}

/// With each trusted range in square brackets.
std::string bracketed(MarkedText text) {
    for (auto range = text.trusted.rbegin(); range != text.trusted.rend(); ++range) {
        text.bytes.insert(range->end, "]").insert(range->begin, "[");
    }
    return text.bytes;
}

void check_error(std::string_view source, ErrorKind kind, std::string_view message) {
    const Error error = error_of(render(source));
    CHECK(error.kind() == kind);
    CHECK(error.message() == message);
}

void check_exceeds(const std::string& source, std::string_view unit) {
    const Error error = error_of(render(source));
    CAPTURE(source.substr(0, 200), error.message());
    CHECK(error.kind() == ErrorKind::bad_data);
    CHECK(error.message().starts_with("chat:1: the template exceeds the limit of "));
    CHECK(error.message().contains(unit));
}

/// Repeats `step`, which reads and sets `ns.x`.
std::string iterated(const std::string& first, const std::string& step, int count) {
    return "{% set ns = namespace(x=" + first + ") %}{% for i in range(" + std::to_string(count) +
           ") %}{% set ns.x = " + step + " %}{% endfor %}";
}

/// A string expression in which each `@` of a shape is another such expression.
std::string random_expression(std::mt19937& random, int depth, const std::vector<std::string_view>& shapes) {
    static constexpr std::string_view leaves[] = {"'ghé'", "' j,k '", "safe", "user", "messages[0].content"};
    if (depth == 0 || random() % 8 == 0) return std::string(leaves[random() % std::size(leaves)]);
    std::string expression = "(";
    for (const char byte : shapes[random() % shapes.size()]) {
        expression += byte == '@' ? random_expression(random, depth - 1, shapes) : std::string(1, byte);
    }
    return expression + ")";
}

/// The template's letters and the user's are distinct, in either case, so a byte shows where it came from.
void check_trust_of_random_templates(const std::vector<std::string_view>& shapes, bool keeps_trust) {
    const JsonValue variables =
        JsonValue::Object{{"safe", "hg\nj"},
                          {"user", " wЖ,q\nz "},
                          {"messages", JsonValue::Array{JsonValue::Object{{"content", "zq<w>"}}}}};
    const std::string prelude = "{% macro wrap(a) %}{% set b %}g{{ a }}{% endset %}{{ b }}h{% endmacro %}";
    std::mt19937 random(20'240'726);
    for (int round = 0; round < 1500; ++round) {
        const std::string source = prelude + "{{ " + random_expression(random, 4, shapes) + " }}";
        const MarkedText text = must(render(source, variables, {"safe"}));
        std::string trusted;
        std::string untrusted;
        std::size_t done = 0;
        for (const auto [begin, end] : text.trusted) {
            if (begin >= end || end > text.bytes.size() || (done > 0 && begin <= done))
                FAIL("bad ranges from " << source);
            untrusted += text.bytes.substr(done, begin - done);
            trusted += text.bytes.substr(begin, end - begin);
            done = end;
        }
        untrusted += text.bytes.substr(done);
        CAPTURE(source, bracketed(text));
        REQUIRE(trusted.find_first_of("qwzQWZ<>Жж") == std::string::npos);
        if (keeps_trust) REQUIRE(untrusted.find_first_of("ghjkGHJKéÉ") == std::string::npos);
    }
}

}  // namespace

TEST_CASE("an error has its kind, the template's name and the line", "[jinja]") {
    check_error("a\n{#\n#}{{ raise_exception('Roles must alternate') }}", ErrorKind::invalid_argument,
                "chat:3: Roles must alternate");
    check_error("\r\n{{ 'a\nb' +\nuser.name }}", ErrorKind::invalid_argument, "chat:4: 'user' is undefined");
    check_error("\n{{ 1 + }}", ErrorKind::bad_data, "chat:2: expected an expression, not '}}'");
    check_error("{% if a %}\n\nb", ErrorKind::bad_data, "chat:3: expected 'endif' before the end");
    check_error("\n{% include 'a' %}", ErrorKind::unsupported, "chat:2: the tag 'include' is not supported");
    check_error("\n{{ a|urlize }}", ErrorKind::unsupported, "chat:2: the filter 'urlize' is not supported");
    check_error("{{ 2 ** 64 }}", ErrorKind::unsupported, "chat:1: an integer of more than 64 bits is not supported");
    check_error(
        "{% set ns = namespace() %}{% with %}{% macro m() %}{% endmacro %}{% set ns.m = m %}{% endwith %}{{ ns.m() }}",
        ErrorKind::unsupported, "chat:1: calling a macro after the block that defines it is not supported");
    CHECK(error_of(render("", JsonValue::Array{})).kind() == ErrorKind::invalid_argument);
}

TEST_CASE("nesting is bounded", "[jinja]") {
    for (const char* opening : {"(", "[", "{1:", "-", "not ", "f(", "a[", "1 if 1 else ", "a is in ["}) {
        CHECK(error_of(render("{{ " + repeated(opening, 50'000) + "1 }}")).kind() == ErrorKind::bad_data);
    }
    for (const char* link : {".a", "|trim", "()", " if 1"})
        check_exceeds("{{ a" + repeated(link, 50'000) + " }}", "nesting");
    check_exceeds(repeated("{% if a %}", 50'000), "nesting");
    check_exceeds("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "nesting");
    check_exceeds("{% macro m(a=m()) %}{% endmacro %}{{ m() }}", "nesting");
    check_exceeds("{% for a in [1] recursive %}{{ loop([1]) }}{% endfor %}", "nesting");
    check_exceeds("{{ ['a']|map(*(['map'] * 2000))|list }}", "nesting");
    for (const char* wrap : {"[ns.x]", "{1: ns.x}", "[ns.x].count", "cycler(ns.x)"})
        check_exceeds(iterated("1", wrap, 1000), "nesting");
    check_exceeds(iterated("1", "[ns]", 1) + "{{ ns }}", "nesting");
    CHECK(render(iterated("1", "namespace(x=ns.x)", 100'000)));
    CHECK(must(render("{{ 0" + repeated(" + 1", 50'000) + " }}")).bytes == "50000");

    JsonValue deep = JsonValue::Object{};
    for (int level = 0; level < 200; ++level) deep = JsonValue::Object{{"a", std::move(deep)}};
    CHECK(error_of(render("", deep)).kind() == ErrorKind::bad_data);
}

TEST_CASE("time and memory are bounded", "[jinja]") {
    check_exceeds(std::string((1 << 20) + 1, 'a'), "bytes of source");
    check_exceeds("{{ range(9223372036854775807) }}", "range");
    check_exceeds("{% set r = range(100000) %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}", "steps");
    check_exceeds(iterated("[1]", "[ns.x, ns.x]", 60) + "{% set a = ns.x %}" + iterated("[1]", "[ns.x, ns.x]", 60) +
                      "{{ a == ns.x }}",
                  "steps");
    check_exceeds("{{ 'a'|center(9223372036854775807) }}", "steps");
    check_exceeds("{{ 'ab' * 9223372036854775807 }}", "memory");
    check_exceeds("{% set a = 'a' * 1000000 %}{% for i in range(100) %}{{ a }}{% endfor %}", "output");
    check_exceeds("{{ [1, 2] * 9223372036854775807 }}", "memory");
    check_exceeds(iterated("[1]", "ns.x + ns.x", 100), "memory");
    check_exceeds("{% set a = 'a' * 1000000 %}" + iterated("[]", "ns.x + [i ~ a]", 1000), "memory");
}

TEST_CASE("long conversations render within the steps that their size allows", "[jinja]") {
    // Copying the text so far, or the rest of the list, for each message would take several times the limit.
    const std::string source =
        "{% set ns = namespace(text='') %}{% for m in messages %}{% set rest = messages[loop.index:] %}"
        "{% set ns.text = ns.text + '<' + m.content.split('|')[-1]|trim|replace('b', 'c') + '>' %}{% endfor %}{{ "
        "ns.text }}";
    for (const std::size_t count : {1, 16'384}) {
        const JsonValue message = JsonValue::Object{{"content", std::string((8 << 20) / count, 'a')}};
        const MarkedText text = must(render(source, JsonValue::Object{{"messages", JsonValue::Array(count, message)}}));
        CHECK(text.bytes.size() == (8 << 20) + 2 * count);
        CHECK(text.trusted.size() == count + 1);
    }
}

TEST_CASE("only the template's text and the strings at trusted paths are trusted", "[jinja]") {
    const JsonValue variables = must(JsonValue::parse(
        R"({"bos": "<s>", "n": 7, "messages": [{"role": "user", "content": "<s>", "more": {"role": "x"}}], "messages/0/role": "y"})",
        "variables"));
    const auto shown = [&](std::string_view source) {
        return bracketed(must(render(source, variables, {"bos", "messages/*/role", "messages"})));
    };
    CHECK(shown("{{ bos }}{% for m in messages %}<{{ m.role + '>' + m.content }}</s>{% endfor %}") ==
          "[<s><user>]<s>[</s>]");
    CHECK(shown("{{ messages[0].more.role }}{{ messages[0]|first }}{{ n }}{{ n > 1 }}") == "xrole7True");
    CHECK(shown("{{ [bos, messages[0].content]|tojson }}") == R"(["[<s>]", "<s>"])");
    CHECK(shown("{{ messages[0].content|replace('s', 's') }}") == "<[s]>");
    CHECK(shown("{{ {bos: 1, messages[0].content: 2}|first }}{{ {messages[0].content: 1, bos: 2}|first }}") ==
          "[<s>]<s>");
    CHECK(shown("{% set a = bos + '.' %}{% set b = a + messages[0].content %}{{ a + '!' }}{{ b }}") ==
          "[<s>.!<s>.]<s>");
}

TEST_CASE("each byte keeps its trust through random string operations", "[jinja]") {
    std::vector<std::string_view> shapes{"@ + @",
                                         "@ ~ @",
                                         "wrap(@)",
                                         "@[1:]",
                                         "@[:-2]",
                                         "@[::-1]",
                                         "@[1::2]",
                                         "@|trim",
                                         "@.strip(@)",
                                         "@.split(',')|join(@)",
                                         "@.join(@.split())",
                                         "@.rsplit(',', 1)[-1]",
                                         "@|replace(@[:1] or ',', @)",
                                         "@|string",
                                         "@|upper",
                                         "@.lower()",
                                         "@|title",
                                         "@.capitalize()",
                                         "'g%sh%5s'|format(@, @)",
                                         "'{1}k{0:.3}'.format(@, @)",
                                         "@|indent(2)",
                                         "@|list|sort|join",
                                         "@ * 2",
                                         "@.partition(',')|reverse|join",
                                         "@|center(20)",
                                         "[@, @]|map('trim')|select|join",
                                         "{'g': @}.g",
                                         "[@, @]|max",
                                         "@|unique|join"};
    check_trust_of_random_templates(shapes, true);
    shapes.insert(shapes.end(), {"@|tojson", "{@: @}|tojson(true, indent=@)", "[@]|string", "(@|e + @) ~ ''",
                                 "strftime_now(@)", "@|truncate(9)"});
    check_trust_of_random_templates(shapes, false);
}

TEST_CASE("threads render one template at once", "[jinja]") {
    const Template shared = must(Template::compile(iterated("'<'", "ns.x + word", 2000) + "{{ ns.x }}", "chat"));
    Result<MarkedText> results[2];
    const auto work = [&](int index) {
        results[index] = shared.render(JsonValue::Object{{"word", index == 0 ? "a" : "b"}});
    };
    std::thread other(work, 1);
    work(0);
    other.join();
    CHECK(must(results[0]).bytes == "<" + repeated("a", 2000));
    CHECK(must(results[1]).bytes == "<" + repeated("b", 2000));
}

}  // namespace lanewise::test
