// Compares each family's kind of tokenizer with Hugging Face's `tokenizers`, and its GGUF form with llama.cpp.

#include "cli/process.hpp"
#include "formats/byte_reader.hpp"
#include "llm/hub/hub.hpp"
#include "llm/tokenizer/tokenizer_files.hpp"
#include "message/message.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <cstring>

namespace lanewise::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* oracle_script =
#include "tokenizers_oracle.inc"
    ;

/// The cases after these hold control tokens.
constexpr std::size_t plain_cases = 10'000;

struct Case {
    std::string text;
    Ids ids;
};

fs::path path_from(const char* variable) {
    const char* value = std::getenv(variable);
    if (value == nullptr || *value == '\0') SKIP(variable << " is not set");
    return value;
}

fs::path peer_vocabulary(const std::string& name) {
    return path_from("LANEWISE_PEER_SOURCE") / "models" / ("ggml-vocab-" + name + ".gguf");
}

std::string output_of(const cli::Arguments& arguments) {
    const cli::FinishedProcess finished = must(cli::run_process(arguments, cli::Capture::output));
    REQUIRE(finished.status == 0);
    return finished.output;
}

/// Leaves the family's tokenizer.json in `folder`.
std::vector<Case> ask_oracle(const std::string& family, const fs::path& source, const TemporaryFolder& folder) {
    output_of(
        {path_from("LANEWISE_ORACLE_PYTHON"), folder.write("oracle.py", oracle_script), family, source, folder.path()});
    const std::string bytes = read_file(folder / "cases.bin");
    std::vector<Case> cases;
    std::size_t at = 0;
    const auto take = [&](auto& values) {
        values.resize(formats::load<std::uint32_t>(reinterpret_cast<const std::byte*>(&bytes[at])));
        const std::size_t size = values.size() * sizeof values[0];
        if (size > 0) std::memcpy(values.data(), &bytes[at + 4], size);
        at += 4 + size;
    };
    while (at < bytes.size()) {
        take(cases.emplace_back().text);
        take(cases.back().ids);
    }
    REQUIRE(cases.size() > plain_cases);
    return cases;
}

/// Gives the size of the vocabulary.
std::uint32_t check_cases(const fs::path& file, const std::vector<Case>& cases) {
    const auto tokenizer = must(llm::open_tokenizer(file));
    int failures = 0;
    for (std::size_t index = 0; index < cases.size() && failures < 3; ++index) {
        const auto& [text, expected] = cases[index];
        const Ids ids = must(index < plain_cases ? tokenizer->encode(text) : tokenizer->encode(all_trusted(text)));
        if (ids == expected) continue;
        ++failures;
        CAPTURE(file, index, formats::printable(text));
        CHECK(ids == expected);
    }
    CHECK(failures == 0);
    return tokenizer->size();
}

void check_llama_cpp(const fs::path& gguf, const TemporaryFolder& folder) {
    const fs::path program = path_from("LANEWISE_ORACLE_PYTHON").parent_path() / "llama-tokenize";
    if (!fs::exists(program)) SKIP(program << " does not exist");
    const std::string sample = "Hello" + read_file(peer_vocabulary("gpt-2").string() + ".inp") + "end";
    std::string expected;
    for (const std::uint32_t id : must(must(llm::open_tokenizer(gguf))->encode(sample))) {
        expected += text("{}{}", expected.empty() ? "[" : ", ", id);
    }
    CHECK(output_of({program, "--model", gguf, "--file", folder.write("sample.txt", sample), "--ids", "--no-bos",
                     "--no-escape", "--log-disable"}) == expected + "]\n");
}

/// `published` names the vocabulary that llama.cpp's converter made of the same tokenizer, if there is one.
void check_family(const std::string& family, const fs::path& source, const std::string& published) {
    CAPTURE(family);
    const TemporaryFolder folder;
    const std::vector<Case> cases = ask_oracle(family, source, folder);
    const std::uint32_t size = check_cases(folder / "tokenizer.json", cases);
    if (!published.empty()) check_cases(peer_vocabulary(published), cases);
    const fs::path converted = convert_to_gguf(folder, size + 5);
    check_cases(converted, cases);
    check_llama_cpp(converted, folder);
}

TEST_CASE("a family's tokenizer gives Hugging Face's ids from tokenizer.json and from GGUF", "[tokenizer]") {
    struct Family {
        std::string name, vocabulary;
        bool is_published = false;
    };
    const Family family =
        GENERATE(Family{"llama2", "llama-spm", true}, Family{"mistral", "llama-spm"}, Family{"phi3", "phi-3", true},
                 Family{"gemma", "gemma-4"}, Family{"llama3", "llama-bpe", true}, Family{"qwen2", "qwen2", true},
                 Family{"qwen3", "qwen2"}, Family{"tekken", "llama-bpe"}, Family{"phi4", "llama-bpe"});
    check_family(family.name, peer_vocabulary(family.vocabulary), family.is_published ? family.vocabulary : "");
}

TEST_CASE("control tokens that are normalized are found as Hugging Face finds them", "[tokenizer]") {
    const TemporaryFolder folder;
    check_cases(folder / "tokenizer.json", ask_oracle("llama2-normalized", peer_vocabulary("llama-spm"), folder));
}

TEST_CASE("a tokenizer from the hub gives Hugging Face's ids from tokenizer.json and from GGUF", "[tokenizer]") {
    const std::string name = GENERATE("openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct");
    path_from("LANEWISE_ORACLE_PYTHON");
    const auto folder = llm::locate_model(name, llm::ModelParts::tokenizer);
    if (!folder) SKIP(folder.error().message());
    check_family(name, *folder / "tokenizer.json", name.ends_with("gpt2") ? "gpt-2" : "");
}

}  // namespace
}  // namespace lanewise::test
