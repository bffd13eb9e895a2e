#include "formats/gguf/gguf.hpp"

#include "formats/file_bytes.hpp"
#include "formats/gguf/tensor_types.hpp"
#include "formats/gguf/writer.hpp"
#include "message/message.hpp"
#include "support/shared_data.hpp"
#include "support/temporary_folder.hpp"

#include <algorithm>

namespace lanewise::formats {
namespace {

using namespace test;
using enum GgufType;
using Size = std::uint64_t;

constexpr Size huge = ~Size{0};

std::string pair(std::string_view key, GgufType type, const std::string& value) {
    return counted(key) + packed(type) + value;
}

std::string matrix(std::string_view name, Size rows, Size columns, std::uint32_t type, Size offset) {
    return counted(name) + packed(2U, columns, rows, type, offset);
}

struct Parts {
    std::uint32_t version = 3;
    std::vector<std::string> pairs;
    std::vector<std::string> tensors;
    std::size_t alignment = 32;
    std::string data;
};

Result<Gguf> open_bytes(const std::string& bytes) {
    const TemporaryFolder folder;
    return open_gguf(folder.write("a.gguf", bytes));
}

Result<Gguf> open(const Parts& parts) {
    std::string bytes = "GGUF" + packed(parts.version, Size{parts.tensors.size()}, Size{parts.pairs.size()});
    for (const std::string& part : parts.pairs) bytes += part;
    for (const std::string& part : parts.tensors) bytes += part;
    while (!parts.tensors.empty() && bytes.size() % parts.alignment != 0) bytes += '\0';
    return open_bytes(bytes + parts.data);
}

TEST_CASE("GGUF metadata is read by type") {
    const Gguf file =
        must(open({.version = 2,
                   .pairs = {
                       pair("nested", array, packed(array, Size{2}, u8, Size{1}, 'x', string, Size{1}) + counted("y")),
                       pair("small", u16, packed(std::uint16_t{65535})),
                       pair("negative", i8, packed(std::int8_t{-3})),
                       pair("wide", u64, packed(Size{1} << 32)),
                       pair("real", f64, packed(0.25)),
                       pair("flag", boolean, packed(true)),
                       pair("word", string, counted("llama")),
                       pair("words", array, packed(string, Size{2}) + counted("") + counted("b")),
                       pair("scores", array, packed(f32, Size{2}, 1.5F, -2.F)),
                       pair("kinds", array, packed(i32, Size{2}, 6, -1)),
                   }}));
    const GgufMetadata& metadata = file.metadata;
    CHECK(must(metadata.unsigned_integer("small")) == 65535);
    CHECK(must(metadata.number("negative")) == -3);
    CHECK(must(metadata.number("real")) == 0.25);
    CHECK(must(metadata.boolean("flag")));
    CHECK(must(metadata.string("word")) == "llama");
    CHECK(must(metadata.strings("words")) == std::vector<std::string_view>{"", "b"});
    CHECK(must(metadata.floats("scores")) == std::vector{1.5F, -2.F});
    CHECK(must(metadata.integers("kinds")) == std::vector{6, -1});
    check_refused(metadata.unsigned_integer("negative"), {"a.gguf", "'negative' holds -3"});
    check_refused(metadata.unsigned_integer("wide"), {"4294967296", "out of range"});
    check_refused(metadata.unsigned_integer("kinds"), {"should be an integer", "array of int32"});
    check_refused(metadata.strings("nested"), {"array of array"});
    check_refused(metadata.string("absent"), {"a.gguf: 'absent' is missing"});
}

TEST_CASE("a declared GGUF alignment is honoured") {
    for (const std::uint32_t alignment : {8, 24, 64, 4096}) {
        const Gguf file = must(open({.pairs = {pair("general.alignment", u32, packed(alignment))},
                                     .tensors = {matrix("w", 1, 2, 0, alignment)},
                                     .alignment = alignment,
                                     .data = std::string(alignment, '-') + "abcdefgh"}));
        CHECK(characters_of(file.tensors[0].bytes) == "abcdefgh");
        CHECK(file.tensors[0].shape == std::vector<Size>{1, 2});
    }
}

TEST_CASE("a GGUF file opens even if its tensors cannot be decoded") {
    const Gguf file = must(
        open({.tensors = {matrix("k", 1, 256, 21, 0), matrix("new", 1, 1, 999, 160)}, .data = std::string(192, '\0')}));
    CHECK(file.tensors[0].type_name == "IQ3_S");
    CHECK(file.tensors[0].bytes.size() == 110);
    CHECK_FALSE(file.tensors[0].type.has_value());
    CHECK(file.tensors[1].type_name == "unknown ggml type 999");
}

TEST_CASE("the sizes of ggml's types match blocks that ggml wrote") {
    const auto folder = shared_path("data/llm/quant-blocks");
    for (const auto& [id, name] : std::initializer_list<std::pair<std::uint32_t, std::string>>{{2, "q4_0"},
                                                                                               {3, "q4_1"},
                                                                                               {6, "q5_0"},
                                                                                               {7, "q5_1"},
                                                                                               {8, "q8_0"},
                                                                                               {10, "q2_K"},
                                                                                               {11, "q3_K"},
                                                                                               {12, "q4_K"},
                                                                                               {13, "q5_K"},
                                                                                               {14, "q6_K"},
                                                                                               {20, "iq4_nl"},
                                                                                               {23, "iq4_xs"},
                                                                                               {39, "mxfp4"}}) {
        const ElementLayout layout = find_ggml_type(id).value().layout;
        CHECK(std::filesystem::file_size(folder / (name + ".blocks")) ==
              2048 / layout.block_values * layout.block_bytes);
    }
}

TEST_CASE("absurd GGUF metadata is refused") {
    check_refused(open({.version = 1}), {"a.gguf", "version 1"});
    check_refused(open({.version = 3U << 24}), {"big-endian"});
    check_refused(open_bytes("GGUF" + packed(3U, huge, Size{0})), {"claims 18446744073709551615 tensors"});
    check_refused(open_bytes("GGUF" + packed(3U, Size{0}, huge)), {"claims 18446744073709551615 metadata keys"});
    check_refused(open({.pairs = {packed(huge)}}), {"a metadata key needs 18446744073709551615 bytes"});
    check_refused(open({.pairs = {pair("k", array, packed(u64, Size{1} << 61))}}),
                  {"'k' claims 2305843009213693952 elements"});
    check_refused(open({.pairs = {counted("k\x1B") + packed(13U)}}), {"'k\\u001b' has the unknown type 13"});
    check_refused(open({.pairs = {pair("k", u8, "a"), pair("k", u8, "b")}}), {"'k' appears twice"});
    std::string nested;
    for (int depth = 0; depth < 100'000; ++depth) nested += packed(array, Size{1});
    check_refused(open({.pairs = {pair("k", array, nested)}}), {"nests arrays"});
}

TEST_CASE("absurd GGUF tensors are refused") {
    const auto open_tensors = [](std::vector<std::string> tensors, std::uint32_t alignment = 32) {
        return open({.pairs = {pair("general.alignment", u32, packed(alignment))},
                     .tensors = std::move(tensors),
                     .data = std::string(128, '\0')});
    };
    check_refused(open_tensors({counted("w") + packed(~0U)}), {"a.gguf", "'w' claims 4294967295 dimensions"});
    check_refused(open_tensors({matrix("w", Size{1} << 32, Size{1} << 32, 0, 0)}), {"absurd shape"});
    check_refused(open_tensors({matrix("w", 1, 33, 0, 0)}), {"truncated", "needs 132 bytes"});
    check_refused(open_tensors({matrix("w", 1, 16, 0, huge - 31)}), {"at offset 18446744073709551584"});
    check_refused(open_tensors({matrix("w", 1, 1, 0, 4)}), {"the alignment is 32"});
    check_refused(open_tensors({matrix("w", 2, 16, 2, 0)}), {"Q4_0 comes in blocks of 32"});
    check_refused(open_tensors({matrix("a", 1, 9, 0, 0), matrix("b", 1, 1, 0, 32)}), {"overlap"});
    check_refused(open_tensors({matrix("w", 1, 1, 0, 0)}, 0), {"'general.alignment' is 0"});
    check_refused(open_tensors({matrix("w", 1, 1, 0, 0)}, 1U << 31), {"padding"});
}

TEST_CASE("naming any GGUF shard opens them all, and a missing one is named") {
    const Gguf whole = must(open_gguf(shared_path("data/llm/stories260K-Q4_0.gguf")));
    const TemporaryFolder folder;
    const auto name = [](int shard) { return text("stories260K-Q4_0-{:05}-of-00003.gguf", shard); };
    for (const int shard : {1, 2, 3}) folder.write(name(shard), read_file(shared_path("data/llm/split") / name(shard)));
    for (const int shard : {1, 2, 3}) {
        const Gguf joined = must(open_gguf(folder / name(shard)));
        CHECK(must(joined.metadata.strings("tokenizer.ggml.tokens")).size() == 512);
        CHECK(
            std::ranges::equal(joined.tensors, whole.tensors, [](const StoredTensor& left, const StoredTensor& right) {
                return left.name == right.name && std::ranges::equal(left.bytes, right.bytes);
            }));
    }
    std::filesystem::rename(folder / name(2), folder / "renamed.gguf");
    check_refused(open_gguf(folder / name(3)), {name(2), "missing"});
    check_refused(open_gguf(folder / "renamed.gguf"), {"must end in '-00002-of-00003.gguf'"});
    folder.write(name(2), read_file(folder / name(3)));
    check_refused(open_gguf(folder / name(1)), {name(2), "not shard 2 of 3"});
}

TEST_CASE("the GGUF writer lays a file out as the specification does") {
    const TemporaryFolder folder;
    const std::vector<StoredTensor> tensors{{"a", "F32", ElementType::f32, {3, 1}},
                                            {"b", "F16", ElementType::f16, {1, 2}}};
    const auto letters = [](std::size_t tensor, Size, std::span<std::byte> piece) {
        std::ranges::fill(piece, static_cast<std::byte>('a' + tensor));
        return Result<void>();
    };
    must(write_gguf(folder / "a.gguf", {{"general.alignment", 8U}, {"word", std::string("hi")}}, tensors, letters));

    std::string expected = "GGUF" + packed(3U, Size{2}, Size{2}) + pair("general.alignment", u32, packed(8U)) +
                           pair("word", string, counted("hi")) + matrix("a", 3, 1, 0, 0) + matrix("b", 1, 2, 1, 16);
    while (expected.size() % 8 != 0) expected += '\0';
    CHECK(read_file(folder / "a.gguf") == expected + "aaaaaaaaaaaa" + packed(0) + "bbbb" + packed(0));

    const std::vector<StoredTensor> ragged{{"a", "Q4_0", ElementType::q4_0, {32, 1}}};
    check_refused(write_gguf(folder / "b.gguf", {}, ragged, letters), {"b.gguf", "cannot be stored as Q4_0"});
    CHECK_FALSE(std::filesystem::exists(folder / "b.gguf"));
}

TEST_CASE("GGUF metadata of every type is copied byte for byte") {
    const std::vector<std::string> scalars{
        "a",          "\xFF",       "cd",         "e\xFF",         "ghij",
        "klm\xFF",    packed(-0.F), packed(true), counted("word"), packed(boolean, Size{2}, false, true),
        packed(huge), packed(huge), packed(0.1)};
    std::string bytes = "GGUF" + packed(3U, Size{0}, Size{3 * scalars.size()});
    for (std::uint32_t index = 0; index < scalars.size(); ++index) {
        const auto type = static_cast<GgufType>(index);
        bytes += pair(text("{:02}.empty", index), array, packed(type, Size{0}));
        bytes += pair(text("{:02}.one", index), type, scalars[index]);
        bytes += pair(text("{:02}.two", index), array, packed(type, Size{2}) + scalars[index] + scalars[index]);
    }
    while (bytes.size() % gguf_default_alignment != 0) bytes += '\0';
    const GgufValues values = must(must(open_bytes(bytes)).metadata.values());
    CHECK((values.at("01.one") == GgufValue(std::int8_t{-1})));
    CHECK((values.at("12.two") == GgufValue(GgufArray{std::vector{0.1, 0.1}})));

    const TemporaryFolder folder;
    must(write_gguf(folder / "copy.gguf", values, {}, {}));
    CHECK(read_file(folder / "copy.gguf") == bytes);
}

}  // namespace
}  // namespace lanewise::formats
