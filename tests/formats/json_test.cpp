#include "formats/json.hpp"

#include "formats/file_bytes.hpp"
#include "formats/json_text.hpp"

#include <random>

namespace lanewise::formats {
namespace {

using namespace test;

TEST_CASE("json_string escapes whatever steers a terminal") {
    CHECK(json_string("a\"b\\c\n\t é😀") == R"("a\"b\\c\n\t é😀")");
    CHECK(json_string(std::string("\0\x1B[2J\x7F\xC2\x9B\xE2\x80\xA8", 11)) ==
          R"("\u0000\u001b[2J\u007f\u009b\u2028")");
    CHECK(printable(std::string(1000, 'a')) == std::string(200, 'a') + "...");
}

TEST_CASE("each ill-formed UTF-8 sequence becomes one replacement character") {
    CHECK(json_string("\xF0\x9F\x98!") == "\"\uFFFD!\"");
    CHECK(json_string("\xE2\x82") == "\"\uFFFD\"");
    CHECK(json_string("\xC0\xAF") == "\"\uFFFD\uFFFD\"");
    CHECK(json_string("\xED\xA0\x80") == "\"\uFFFD\uFFFD\uFFFD\"");
    CHECK(json_string("\xF4\x90\x80\x80") == "\"\uFFFD\uFFFD\uFFFD\uFFFD\"");
}

TEST_CASE("json_string of any bytes parses, and ASCII comes back unchanged") {
    std::mt19937 random(1);
    for (int round = 0; round < 2000; ++round) {
        const bool ascii = round % 2 == 0;
        std::string bytes(random() % 24, '\0');
        for (char& byte : bytes) byte = static_cast<char>(random() % (ascii ? 128 : 256));
        const Json json = must(Json::parse("{\"s\":" + json_string(bytes) + "}", "a.json"));
        if (ascii) REQUIRE(must(json.get<std::string_view>("s")) == bytes);
    }
}

TEST_CASE("JSON values are read by type, and errors give the file and the key") {
    const Json json = must(
        Json::parse("\xEF\xBB\xBF{\r\n\"a\": {\"b\": [1, -2]}, \"whole\": 64.0, \"half\": 0.5, \"nothing\": null,\r\n"
                    "\"big\": 4294967296, \"twice\": 1, \"twice\": 2}\r\n",
                    "a.json"));
    CHECK(must(json.get<std::uint32_t>("whole")) == 64);
    CHECK(must(json.get<std::uint32_t>("twice")) == 2);
    CHECK(must(json.get_or("nothing", 7U)) == 7);
    CHECK(must(json.get<std::uint64_t>("big")) == 4294967296);
    check_refused(json.get<std::uint32_t>("big"), {"a.json: 'big' is 4294967296"});
    check_refused(json.get<std::uint32_t>("half"), {"'half' is 0.5", "whole number"});
    check_refused(json.get<bool>("absent"), {"a.json: 'absent' is missing"});
    check_refused(must(must(must(json.at("a")).at("b")).elements())[1].as<std::uint64_t>(), {"'a.b[1]' is -2"});
}

TEST_CASE("malformed JSON is refused with its line and column") {
    const std::string start = "{\"a\": [1, {}, [], \"\\\"é\", -2.5e-3, true],\r\n";
    check_refused(Json::parse(start + "\"b\": NaN}", "a.json"), {"a.json: not valid JSON at line 2, column 6:"});
    check_refused(Json::parse(start + "\"b\": 1e999}", "a.json"), {"line 2, column 6:"});
    check_refused(Json::parse(start + "\"b\": [1,]}", "a.json"), {"line 2, column 9:"});
    check_refused(Json::parse(start + "\"b\": \"caf\xE9\"}", "a.json"), {"line 2, column 10:", "UTF-8"});
    check_refused(Json::parse(start + "\"b\": \"C:\\x\"}", "a.json"), {"line 2, column 9:"});
    check_refused(Json::parse(start + "\"b\": [1, 2", "a.json"), {"line 2, column 11, where it is cut short"});
    check_refused(Json::parse("{} x", "a.json"), {"line 1, column 4:"});
}

TEST_CASE("malformed and oversized JSON is refused") {
    check_refused(Json::parse("", "a.json"), {"a.json", "empty"});
    check_refused(Json::parse("{\"a\": 1", "a.json"), {"a.json", "not valid JSON"});
    check_refused(Json::parse("[]", "a.json"), {"should hold an object"});
    check_refused(Json::parse("\xFF\xFE{", "a.json"), {"UTF-16"});
    check_refused(Json::parse(std::string(Json::max_bytes + 1, ' '), "a.json"), {"the limit is"});
    const auto nested = [](std::size_t depth) {
        return Json::parse("{\"a\":" + std::string(depth - 1, '[') + "1" + std::string(depth - 1, ']') + "}", "a.json");
    };
    CHECK(nested(Json::max_nesting).has_value());
    check_refused(nested(Json::max_nesting + 1), {"nests too deep"});
    check_refused(nested(100'000), {"nests too deep"});
}

}  // namespace
}  // namespace lanewise::formats
