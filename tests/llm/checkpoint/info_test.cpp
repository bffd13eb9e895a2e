#include "cli/command.hpp"
#include "formats/json.hpp"
#include "llm/checkpoint/random_model.hpp"
#include "llm/checkpoint/tiny_models.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

namespace lanewise::cli {
namespace {

using namespace test;
using formats::Json;

/// What the command prints.
Result<std::string> info(const std::filesystem::path& path, bool json) {
    const Command command = info_command();
    *std::get<std::string*>(command.options.at(0).value) = path.string();
    *std::get<bool*>(command.options.at(1).value) = json;

    const TemporaryFolder folder;
    std::fflush(stdout);
    const int saved = ::dup(STDOUT_FILENO);
    const int capture = ::open(folder.write("out", "").c_str(), O_WRONLY);
    ::dup2(capture, STDOUT_FILENO);
    const Result<void> result = command.run();
    ::dup2(saved, STDOUT_FILENO);
    ::close(saved);
    ::close(capture);
    LW_TRY(result);
    return read_file(folder / "out");
}

Json info_json(const std::filesystem::path& path) { return must(Json::parse(must(info(path, true)), "the output")); }

TEST_CASE("info counts a model's parameters, leaving out its masks") {
    const TemporaryFolder folder;
    const Json json = info_json(tiny_gpt2_folder().save(folder));
    CHECK(must(json.get<std::string_view>("format")) == "safetensors");
    CHECK(must(json.get<std::string_view>("architecture")) == "gpt2");
    CHECK(must(must(json.at("shape")).get<std::uint32_t>("hidden")) == 80);
    // The embeddings and the final norm, then the 12w² + 13w of one GPT-2 layer.
    constexpr std::uint32_t parameters = (11 + 5 + 2) * 20 + 12 * 20 * 20 + 13 * 20;
    CHECK(must(json.get<std::uint32_t>("parameters")) == parameters);
    CHECK(must(must(must(json.at("types")).at("F32")).get<std::uint32_t>("bytes")) == 4 * parameters);
    CHECK(must(json.get<bool>("supported")));
}

TEST_CASE("a weight type that cannot run is described, and refused by its ggml name") {
    const TemporaryFolder folder;
    const auto path = folder / "a.gguf";
    must(llm::write_random_gguf({"k", 1, 256, 32, 2, 2, 4, 8, formats::ElementType::q4_0, formats::ElementType::q4_0},
                                path, 1));
    // IQ3_S takes less room than Q4_0, so changing the type's number leaves a well-formed file.
    std::string bytes = read_file(path);
    const std::string entry = counted("output.weight") + packed(2U, std::uint64_t{256}, std::uint64_t{4});
    bytes[bytes.find(entry) + entry.size()] = 21;
    write_file(path, bytes);

    const Error error = error_of(llm::open_checkpoint(path));
    CHECK(error.kind() == ErrorKind::unsupported);
    CHECK(error.message().contains("'output.weight' has the weight type IQ3_S"));
    const Json json = info_json(path);
    CHECK_FALSE(must(json.get<bool>("supported")));
    CHECK(must(json.get<std::string_view>("reason")) == error.message());
    CHECK(must(must(must(json.at("types")).at("IQ3_S")).get<std::uint32_t>("bytes")) == 4 * 110);
}

TEST_CASE("info describes an unknown architecture, and escapes the file's strings") {
    TinyGguf tiny = tiny_llama_gguf();
    tiny.metadata["general.architecture"] = std::string("new\x1B[2J");
    tiny.metadata["general.name"] = std::string("\"a\"\r\xFF");
    tiny.metadata["new\x1B[2J.block_count"] = 9U;
    const TemporaryFolder folder;
    const auto path = tiny.save(folder);
    const Json json = info_json(path);
    CHECK(must(json.get<std::string_view>("name")) == "\"a\"\r\uFFFD");
    CHECK(must(must(json.at("shape")).get<std::uint32_t>("layers")) == 9);
    const std::string table = must(info(path, false));
    CHECK(table.contains("the architecture 'new\\u001b[2J' is not supported"));
    CHECK(table.find_first_of("\x1B\r\xFF") == std::string::npos);

    std::filesystem::resize_file(path, 100);
    check_refused(info(path, false), {"tiny.gguf", "truncated"});
}

}  // namespace
}  // namespace lanewise::cli
