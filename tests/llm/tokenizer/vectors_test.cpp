// Real vocabularies, against the ids that SentencePiece, Hugging Face and llama.cpp recorded for them.

#include "formats/gguf/gguf.hpp"
#include "formats/json.hpp"
#include "llm/tokenizer/normalizer.hpp"
#include "llm/tokenizer/tokenizer_files.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <random>
#include <ranges>
#include <unordered_map>

namespace lanewise::test {
namespace {

using formats::Json;
using llm::open_tokenizer;

std::filesystem::path data(const std::string& name) { return shared_path("data/llm/" + name); }

std::vector<Json> json_lines(const std::string& name) {
    std::vector<Json> lines;
    for (const auto line : read_file(data(name)) | std::views::split('\n')) {
        if (!line.empty()) lines.push_back(must(Json::parse(std::string_view(line), name)));
    }
    REQUIRE_FALSE(lines.empty());
    return lines;
}

Ids ids_at(const Json& line, std::string_view key) {
    Ids ids;
    for (const Json& id : must(must(line.at(key)).elements())) ids.push_back(must(id.as<std::uint32_t>()));
    return ids;
}

void check_vectors(const llm::Tokenizer& tokenizer, const std::string& name) {
    for (const Json& line : json_lines("tokenizers/" + name + ".jsonl")) {
        const std::string text(must(line.get<std::string_view>("text")));
        CAPTURE(name, text);
        CHECK(must(tokenizer.encode(text)) == ids_at(line, "ids"));
    }
}

/// The vocabulary as a tokenizer.json of Llama 2's kind: a merge for each way to cut a token in two, by score.
JsonFile sentencepiece_as_json(const formats::GgufMetadata& metadata) {
    JsonFile file{.tokens = std::ranges::to<Strings>(must(metadata.strings("tokenizer.ggml.tokens"))),
                  .model_options = R"("byte_fallback": true)",
                  .normalizer = R"({"type": "Sequence", "normalizers": [{"type": "Prepend", "prepend": "▁"},
                                    {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}]})"};
    const std::vector<float> scores = must(metadata.floats("tokenizer.ggml.scores"));
    std::unordered_map<std::string, float> score_of;
    for (std::size_t id = 0; id < scores.size(); ++id) score_of[file.tokens[id]] = scores[id];
    for (const std::string& token : file.tokens) {
        for (std::size_t cut = 1; cut < token.size(); ++cut) {
            if (score_of.contains(token.substr(0, cut)) && score_of.contains(token.substr(cut))) {
                file.merges.emplace_back(token.substr(0, cut), token.substr(cut));
            }
        }
    }
    std::ranges::stable_sort(file.merges, std::greater(),
                             [&](const auto& merge) { return score_of[merge.first + merge.second]; });
    return file;
}

JsonFile qwen2_as_json(const formats::GgufMetadata& metadata) {
    const std::string pattern = R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}|)"
                                R"( ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";
    JsonFile file{.tokens = std::ranges::to<Strings>(must(metadata.strings("tokenizer.ggml.tokens"))),
                  .merges_as_pairs = true,
                  .normalizer = R"({"type": "NFC"})",
                  .pre_tokenizer = R"({"type": "Sequence", "pretokenizers": [{"type": "Split", "pattern": {"Regex": )" +
                                   formats::json_string(pattern) + R"(}, "behavior": "Isolated"},
                                   {"type": "ByteLevel", "add_prefix_space": false, "use_regex": false}]})"};
    for (const std::string_view merge : must(metadata.strings("tokenizer.ggml.merges"))) {
        file.merges.emplace_back(merge.substr(0, merge.find(' ')), merge.substr(merge.find(' ') + 1));
    }
    return file;
}

TEST_CASE("Llama 2's vocabulary gives SentencePiece's ids from every format", "[tokenizer]") {
    const TemporaryFolder folder;
    std::filesystem::path path = shared_vocabulary(folder, "llama-spm");
    SECTION("GGUF") {}
    SECTION("llama2.c") { path = data("tokenizer.bin"); }
    SECTION("llama2.c, converted to GGUF") { path = convert_to_gguf(folder, 32'000, data("tokenizer.bin")); }
    SECTION("tokenizer.json") {
        path = folder.write("tokenizer.json", sentencepiece_as_json(must(formats::open_gguf(path)).metadata).bytes());
    }
    const auto tokenizer = must(open_tokenizer(path));
    CHECK(tokenizer->size() == 32'000);
    check_vectors(*tokenizer, "llama2-sentencepiece");
    check_vectors(*tokenizer, "vocab-llama-spm");
}

TEST_CASE("Qwen2's vocabulary gives Hugging Face's ids from both formats", "[tokenizer]") {
    const TemporaryFolder folder;
    std::filesystem::path path = shared_vocabulary(folder, "qwen2");
    SECTION("GGUF") {}
    SECTION("tokenizer.json") {
        path = folder.write("tokenizer.json", qwen2_as_json(must(formats::open_gguf(path)).metadata).bytes());
    }
    check_vectors(*must(open_tokenizer(path)), "vocab-qwen2");
}

TEST_CASE("a model's own tokenizer gives llama.cpp's prompt ids and text", "[tokenizer]") {
    for (const Json& line : json_lines("expected/llamacpp-greedy.jsonl")) {
        const std::string prompt(must(line.get<std::string_view>("prompt")));
        const std::string model(must(line.get<std::string_view>("model")));
        for (const char* path : {model.c_str(), "stories260K.bin", "split/stories260K-Q4_0-00002-of-00003.gguf"}) {
            CAPTURE(path, prompt);
            const auto tokenizer = must(open_tokenizer(data(path)));
            REQUIRE(tokenizer->adds_start_token());
            Ids ids = must(tokenizer->encode(prompt));
            ids.insert(ids.begin(), tokenizer->start_token().value());
            CHECK(ids == ids_at(line, "prompt_ids"));

            ids.erase(ids.begin());
            ids.append_range(ids_at(line, "ids"));
            CHECK(decode(*tokenizer, ids) == prompt + std::string(must(line.get<std::string_view>("continuation"))));
        }
    }
}

TEST_CASE("llama2.c's stories decode byte for byte", "[tokenizer]") {
    const auto tokenizer = must(open_tokenizer(data("tok512.bin")));
    const std::string story = read_file(data("expected/llama2c-greedy-" + std::to_string(GENERATE(1, 2, 3)) + ".txt"));
    Ids ids = must(tokenizer->encode(story));
    ids.push_back(1);
    CHECK(decode(*tokenizer, ids) == story);
    CHECK(std::ranges::contains(tokenizer->stop_tokens(), 1U));
}

TEST_CASE("any bytes survive a round trip, in Qwen2's case composed", "[tokenizer]") {
    const TemporaryFolder folder;
    const std::string name = GENERATE("llama-spm", "qwen2");
    const auto tokenizer = must(open_tokenizer(shared_vocabulary(folder, name)));
    std::vector<llm::Normalizer> normalizers;
    if (name == "qwen2") normalizers.emplace_back(llm::UnicodeForm{.composed = true});
    const Strings parts{" ", "  ",   "\n", "\r\n", "\t",   "the",           "ing",      "'s",    "2024",
                        "é", "世界", "🦙", "?!",   "</s>", "<|endoftext|>", "\xF0\x9F", "\u0301"};
    std::mt19937 random(7);
    for (int trial = 0; trial < 2000; ++trial) {
        std::string text;
        for (auto count = random() % 24; count > 0; --count) {
            text += random() % 4 == 0 ? std::string(1, static_cast<char>(random())) : parts[random() % parts.size()];
        }
        REQUIRE(decode(*tokenizer, must(tokenizer->encode(text))) == must(llm::normalize(normalizers, text)));
    }
    for (const char letter : {'a', ' ', '\n', '7', '\xFF'}) {
        const std::string long_word = std::string(200'000, letter) + "x";
        CHECK((decode(*tokenizer, must(tokenizer->encode(long_word))) == long_word));
    }
}

}  // namespace
}  // namespace lanewise::test
