#include "formats/decimal.hpp"

#include "support/outcome.hpp"

#include <bit>
#include <cmath>
#include <cstdint>
#include <random>

namespace lanewise::formats {
namespace {

// Elsewhere there is nothing independent to compare with.
#if defined(__cpp_lib_to_chars)

void check_as_from_chars(const std::string& text) {
    INFO(text);
    double expected = 7;
    double found = 7;
    const auto standard = std::from_chars(text.data(), text.data() + text.size(), expected);
    const auto ours = read_decimal_with_strtod(text, found);
    CHECK(ours.ptr - text.data() == standard.ptr - text.data());
    CHECK(ours.ec == standard.ec);
    CHECK(std::isnan(found) == std::isnan(expected));
    if (!std::isnan(expected)) CHECK(std::bit_cast<std::uint64_t>(found) == std::bit_cast<std::uint64_t>(expected));
}

TEST_CASE("a decimal read by way of strtod is what from_chars gives") {
    for (const char* text : {"", "+1", " 1", "-0", "0x10", "1,5", "1.#INF", "-inf", "Infinity", "infinit", "nan",
                             "NaN(1)x", "nan(", "1e309", "1e-400", "5e-324", "0e999999999999999999999",
                             "1e-999999999999999999999", "9007199254740993.00000000000000000001"}) {
        check_as_from_chars(text);
    }
    constexpr std::string_view letters = "001234567899..eE+-";
    std::mt19937 random(1);
    for (int round = 0; round < 20'000; ++round) {
        std::string text(random() % 12, ' ');
        for (char& letter : text) letter = letters[random() % letters.size()];
        check_as_from_chars(text);
    }
}

#endif

}  // namespace
}  // namespace lanewise::formats
