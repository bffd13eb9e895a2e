#include <lanewise/detail/print_format.hpp>

#include "message/message.hpp"
#include "runtime/print/format.hpp"

#include <catch2/catch_test_macros.hpp>

#include <random>

namespace lanewise::test {
namespace {

using detail::PrintKind;

template <class T>
void compare(const std::string& spec, PrintKind kind, const T& value, const printing::Value& held) {
    const std::string pattern = "{:" + spec + "}";
    std::optional<std::string> expected;
    try {
        expected = format_arguments(pattern, std::make_format_args(value)) + "\n";
    } catch (const std::format_error&) {
        expected.reset();
    }
    // An integer may not fit a character, which only the value would show.
    const bool is_left_out = spec.ends_with('c') && kind != PrintKind::character;
    CAPTURE(spec, std::to_underlying(kind));
    const bool accepted = detail::suits(spec, kind);
    if (accepted != (expected && !is_left_out)) FAIL("accepted: " << accepted);
    if (accepted) REQUIRE(printing::format({pattern.c_str(), "", detail::PrintStyle::line}, {&held, 1}) == expected);
}

TEST_CASE("print accepts the fields that std::format accepts, and fills them alike", "[print]") {
    constexpr std::string_view parts[] = {"*<", "<", ">", "^", "+", "-", " ", "#", "0", "7", ".", ".3",
                                          "b",  "c", "d", "x", "X", "e", "f", "G", "a", "s", "z"};
    std::mt19937 random(1);
    for (int pass = 0; pass < 4000; ++pass) {
        std::string spec;
        for (std::size_t count = random() % 5; count > 0; --count) spec += parts[random() % std::size(parts)];
        const auto check = [&](PrintKind kind, const auto& value, std::uint64_t bits, std::string_view letters = {}) {
            compare(spec, kind, value, {kind, bits, letters});
        };
        check(PrintKind::boolean, true, 1);
        check(PrintKind::character, 'k', 'k');
        check(PrintKind::int32, -77, static_cast<std::uint32_t>(-77));
        check(PrintKind::uint64, ~std::uint64_t{5}, ~std::uint64_t{5});
        check(PrintKind::float32, -2.71F, std::bit_cast<std::uint32_t>(-2.71F));
        check(PrintKind::text, std::string_view("lanes"), 0, "lanes");
    }
}

}  // namespace
}  // namespace lanewise::test
