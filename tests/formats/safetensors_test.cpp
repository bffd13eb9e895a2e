#include "formats/safetensors/safetensors.hpp"

#include "formats/file_bytes.hpp"
#include "message/message.hpp"
#include "support/temporary_folder.hpp"

namespace lanewise::formats {
namespace {

using namespace test;

std::string entry(std::string_view name, std::string_view type, std::string_view shape, std::string_view offsets) {
    return text(R"("{}":{{"dtype":"{}","shape":[{}],"data_offsets":[{}]}})", name, type, shape, offsets);
}

std::string file_of(const std::string& entries, const std::string& data = "abcdefgh") {
    return counted('{' + entries + '}') + data;
}

TEST_CASE("safetensors data is found at its exact offset, odd or not") {
    const TemporaryFolder folder;
    for (std::size_t padding = 0; padding < 8; ++padding) {
        const std::string entries = R"("__metadata__":{"format":"pt"},)" + entry("w", "F16", "1,2", "3,7") + ',' +
                                    entry("mask", "U8", "3", "0,3") + std::string(padding, ' ');
        const Safetensors file = must(open_safetensors(folder.write("a", file_of(entries))));
        REQUIRE(file.tensors.size() == 2);
        CHECK(file.tensors[0].type == ElementType::f16);
        CHECK(file.tensors[0].shape == std::vector<std::uint64_t>{1, 2});
        CHECK(characters_of(file.tensors[0].bytes) == "defg");
        CHECK(file.tensors[1].type_name == "U8");
        CHECK_FALSE(file.tensors[1].type.has_value());
    }
}

TEST_CASE("a corrupt safetensors header is refused") {
    const TemporaryFolder folder;
    const auto open = [&](const std::string& bytes) {
        return open_safetensors(folder.write("bad.safetensors", bytes));
    };
    const auto open_one = [&](std::string_view shape, std::string_view offsets) {
        return open(file_of(entry("w", "F32", shape, offsets)));
    };
    check_refused(open(packed(~std::uint64_t{0}) + "{\"a\":1}"),
                  {"bad.safetensors", "the header needs 18446744073709551615 bytes"});
    check_refused(open_one("4", "0,16"), {"bad.safetensors", "truncated", "'w'"});
    check_refused(open_one("1", "8,4"), {"from byte 8 to 4"});
    check_refused(open_one("1", "0,8"), {"claims the shape [1] of F32, but has 8 bytes"});
    check_refused(open_one("4611686018427387905", "0,4"), {"claims the shape"});
    check_refused(open_one("4294967296,4294967296", "0,0"), {"claims the shape"});
    check_refused(open_one("-1", "0,4"), {"'w.shape[0]' is -1"});
    check_refused(open_one("1", "0"), {"'w.data_offsets'", "should have 2"});
    check_refused(open(file_of(R"("w":3)")), {"'w' is 3", "an object"});
    check_refused(open(file_of(entry("a", "F32", "1", "0,4") + ',' + entry("b", "F32", "1", "3,7"))),
                  {"'a' and 'b' overlap"});
    check_refused(open(file_of(entry("a", "F32", "1", "0,4") + ',' + entry("a", "F32", "1", "4,8"))),
                  {"two tensors are named 'a'"});
}

TEST_CASE("an index joins shards from its own folder only") {
    const TemporaryFolder folder;
    const std::string second = file_of(entry("b", "F32", "1", "4,8"));
    folder.write("model/one", file_of(entry("a", "F32", "1", "0,4")));
    folder.write("model/two", second);
    const std::string outside = folder.write("outside", second).string();
    const auto open = [&](std::string_view shard) {
        return open_sharded_safetensors(
            folder.write("model/index.json", text(R"({{"weight_map":{{"a":"one","b":"{}"}}}})", shard)));
    };
    const Safetensors whole = must(open("two"));
    REQUIRE(whole.tensors.size() == 2);
    CHECK(characters_of(whole.tensors[0].bytes) + characters_of(whole.tensors[1].bytes) == "abcdefgh");
    check_refused(open("three"), {"model/three", "missing", "index.json"});
    check_refused(open("one"), {"'weight_map.b'", "no shard holds"});
    for (const std::string_view name : {"../outside", outside.c_str(), "..", "", "two\\u0000x"}) {
        check_refused(open(name), {"index.json", "in the same folder"});
    }
}

}  // namespace
}  // namespace lanewise::formats
