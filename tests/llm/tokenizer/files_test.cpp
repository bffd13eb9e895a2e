// Small tokenizer files, each made to show one behaviour. These tests need no shared material.

#include "llm/tokenizer/text_stream.hpp"
#include "llm/tokenizer/tokenizer_files.hpp"
#include "llm/tokenizer/utf8.hpp"

#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <random>

namespace lanewise::test {
namespace {

using Catch::Matchers::ContainsSubstring;

/// The spellings of the tokens that `file` gives `text`, each followed by '|'. Added tokens show as their id.
std::string spelled(const JsonFile& file, std::string_view text) {
    std::string spellings;
    for (const std::uint32_t id : must(must(open_bytes(file.bytes()))->encode(text))) {
        spellings.append(id < file.tokens.size() ? file.tokens[id] : std::to_string(id)).append("|");
    }
    return spellings;
}

void check_refused(const std::string& bytes, const std::string& cause) {
    CHECK_THAT(error_of(open_bytes(bytes)).message(), ContainsSubstring("sample") && ContainsSubstring(cause));
}

JsonFile byte_level_file() {
    return {.tokens = {"a", "b", "Ġ", "1", "ab", "Ġab", "11", "ba", "Ã", "©", "e", "Ì", "ģ"},
            .merges = {{"a", "b"}, {"Ġ", "ab"}, {"1", "1"}},
            .pre_tokenizer = R"({"type": "ByteLevel", "add_prefix_space": false})"};
}

JsonFile sentencepiece_file() {
    return {.tokens = {"<unk>", "<s>", "</s>", "<0xC3>", "<0xA9>", "▁", "a", "b", "▁a", "▁▁"},
            .merges = {{"▁", "▁"}, {"▁", "a"}},
            .model_options = R"("byte_fallback": true, "unk_token": "<unk>", "fuse_unk": true)",
            .added_tokens = R"([{"id": 1, "content": "<s>", "special": true},
                                {"id": 2, "content": "</s>", "special": true},
                                {"id": 10, "content": "<x>", "special": false, "normalized": false}])"};
}

TEST_CASE("a byte-level tokenizer.json follows its options", "[tokenizer]") {
    JsonFile file = byte_level_file();
    file.merges_as_pairs = GENERATE(false, true);
    CHECK(spelled(file, "ab ab ba111") == "ab|Ġab|Ġ|b|a|11|1|");
    SECTION("a byte with no token is dropped") { CHECK(spelled(file, "axb") == "ab|"); }
    SECTION("ignore_merges") {
        file.model_options = R"("ignore_merges": true)";
        CHECK(spelled(file, "ba ba") == "ba|Ġ|b|a|");
    }
    SECTION("add_prefix_space") {
        file.pre_tokenizer = R"({"type": "ByteLevel", "add_prefix_space": true})";
        CHECK(spelled(file, "ab") == "Ġab|");
        CHECK(decode(*must(open_bytes(file.bytes())), {5, 5}) == "ab ab");
    }
    SECTION("Digits") {
        file.pre_tokenizer =
            R"({"type": "Sequence", "pretokenizers": [{"type": "Digits", "individual_digits": true}, )" +
            file.pre_tokenizer + "]}";
        CHECK(spelled(file, "ab11") == "ab|1|1|");
    }
    SECTION("Unicode forms") {
        file.normalizer = R"({"type": "NFC"})";
        CHECK(spelled(file, "e\u0301\xC3") == "Ã|©|Ã|");
        file.normalizer = R"({"type": "NFKD"})";
        CHECK(spelled(file, "\u00E9\u00B9") == "e|Ì|ģ|1|");
    }
    SECTION("added tokens") {
        file.added_tokens =
            R"([{"id": 13, "content": "bb"}, {"id": 14, "content": "bbé", "lstrip": true, "rstrip": true},
                                {"id": 15, "content": "aa", "special": true}])";
        CHECK(spelled(file, "a bb a  bbé  aa") == "a|Ġ|13|Ġ|a|14|a|a|");
        CHECK(decode(*must(open_bytes(file.bytes())), {14, 15, 16}) == "bbé");
    }
}

TEST_CASE("Split treats its matches as its behaviour says", "[tokenizer]") {
    using Case = std::pair<const char*, const char*>;
    const auto [options, words] =
        GENERATE(Case{R"("Isolated")", "a|.|.|a|"}, Case{R"("Removed")", "a|a|"}, Case{R"("Contiguous")", "a|..|a|"},
                 Case{R"("MergedWithPrevious")", "a.|.|a|"}, Case{R"("MergedWithNext")", "a|.|.a|"},
                 Case{R"("Removed", "invert": true)", ".|.|"});
    const JsonFile file{
        .tokens = {"a", ".", "a.", ".a", ".."},
        .model_options = R"("ignore_merges": true)",
        .pre_tokenizer = R"({"type": "Split", "pattern": {"String": "."}, "behavior": )" + std::string(options) + "}"};
    CHECK(spelled(file, "a..a") == words);
}

TEST_CASE("a SentencePiece tokenizer.json marks spaces in either style", "[tokenizer]") {
    JsonFile file = sentencepiece_file();
    SECTION("normalizers") {
        file.normalizer = R"({"type": "Sequence", "normalizers": [{"type": "Prepend", "prepend": "▁"},
                              {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}]})";
        CHECK(spelled(file, " a<x>a") == "▁▁|a|10|▁a|");
    }
    SECTION("Metaspace") {
        file.pre_tokenizer = R"({"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": false})";
        CHECK(spelled(file, " a<x>a  a") == "▁a|10|a|▁▁|a|");
    }
    SECTION("Metaspace that splits") {
        file.pre_tokenizer = R"({"type": "Metaspace", "replacement": "▁", "add_prefix_space": true})";
        CHECK(spelled(file, "a<x>a  a") == "▁a|10|▁a|▁|▁a|");
    }
    CHECK(spelled(file, "aé<s>b") == "▁a|<0xC3>|<0xA9>|<unk>|b|");
    CHECK(decode(*must(open_bytes(file.bytes())), {8, 3, 4, 2, 8}) == "aé a");
}

TEST_CASE("the start and end tokens come from the template and the files beside it", "[tokenizer]") {
    const TemporaryFolder folder;
    JsonFile file = sentencepiece_file();
    const auto open = [&] {
        folder.write("tokenizer.json", "\xEF\xBB\xBF\r\n" + file.bytes());
        return must(llm::open_tokenizer(folder.path()));
    };
    CHECK_FALSE(open()->start_token());

    folder.write("config.json", R"({"bos_token_id": 2})");
    CHECK(open()->start_token() == 2U);
    CHECK_FALSE(open()->adds_start_token());

    file.post_processor = R"({"type": "Sequence", "processors": [{"type": "ByteLevel"}, {"type": "TemplateProcessing",
        "single": [{"SpecialToken": {"id": "<s>"}}, {"Sequence": {"id": "A"}}], "special_tokens": {"<s>": {"ids": [1]}}}]})";
    CHECK(open()->start_token() == 1U);
    CHECK(open()->adds_start_token());

    folder.write("tokenizer_config.json", R"({"add_bos_token": false, "eos_token": {"content": "</s>"},
                                              "model_max_length": 1000000000000000019884624838656})");
    const auto tokenizer = open();
    CHECK_FALSE(tokenizer->adds_start_token());
    CHECK(Ids(std::from_range, tokenizer->stop_tokens()) == Ids{2});

    const auto weights = folder.write("model.safetensors", raw_bytes(std::uint64_t{2}) + "{}");
    CHECK(must(llm::open_tokenizer(weights))->size() == 11);
    std::filesystem::remove(folder / "tokenizer.json");
    CHECK_THAT(error_of(llm::open_tokenizer(weights)).message(), ContainsSubstring("--tokenizer"));
}

TEST_CASE("what a tokenizer.json needs and we lack is refused by name", "[tokenizer]") {
    const auto refuses = [](std::string JsonFile::* member, const char* json, const char* cause) {
        JsonFile file = byte_level_file();
        file.*member = json;
        check_refused(file.bytes(), cause);
    };
    refuses(&JsonFile::model_options, R"("type": "Unigram")", "Unigram");
    refuses(&JsonFile::model_options, R"("dropout": 0.1)", "dropout");
    refuses(&JsonFile::model_options, R"("end_of_word_suffix": "</w>")", "end_of_word_suffix");
    refuses(&JsonFile::model_options, R"("unk_token": "<absent>")", "<absent>");
    refuses(&JsonFile::model_options, R"("byte_fallback": "yes")", "byte_fallback");
    refuses(&JsonFile::normalizer, R"({"type": "Lowercase"})", "Lowercase");
    refuses(&JsonFile::pre_tokenizer, R"({"type": "BertPreTokenizer"})", "BertPreTokenizer");
    refuses(&JsonFile::pre_tokenizer, R"({"type": "Split", "pattern": {"Regex": "(a"}, "behavior": "Isolated"})", "(a");
    refuses(&JsonFile::pre_tokenizer,
            R"({"type": "Sequence", "pretokenizers": [{"type": "ByteLevel"}, {"type": "ByteLevel"}]})",
            "a second ByteLevel");
    refuses(&JsonFile::post_processor, R"({"type": "RobertaProcessing"})", "RobertaProcessing");
    refuses(&JsonFile::decoder, R"({"type": "WordPiece"})", "WordPiece");
    refuses(&JsonFile::added_tokens, R"([{"id": 13, "content": "x", "single_word": true}])", "single_word");
    refuses(&JsonFile::added_tokens, R"([{"id": 4000000000, "content": "x"}])", "limit");

    JsonFile file = byte_level_file();
    file.merges.emplace_back("b", "b");
    check_refused(file.bytes(), "merge 3");
    check_refused(R"({"model": {"vocab": {"a": 0, "b": 0}, "merges": []}})", "the id 0");
    check_refused(R"({"hidden_size": 64})", "model");
    check_refused(R"({"model": )" + std::string(100'000, '['), "");
}

TEST_CASE("the end of a long word can change its first token", "[tokenizer]") {
    // Each character merges with the next, and later pairs go first, so the word pairs up from its end.
    constexpr std::uint32_t length = 3001;
    JsonFile file;
    std::string word;
    for (std::uint32_t index = 0; index < length; ++index)
        word += file.tokens.emplace_back(llm::to_utf8(U'一' + index));
    for (std::uint32_t index = length - 1; index > 0; --index) {
        file.merges.emplace_back(file.tokens[index - 1], file.tokens[index]);
        file.tokens.push_back(file.tokens[index - 1] + file.tokens[index]);
    }
    Ids expected{0};
    for (std::uint32_t index = 2; index < length; index += 2) expected.push_back(2 * length - 1 - index);
    CHECK((must(must(open_bytes(file.bytes()))->encode(word)) == expected));
}

TEST_CASE("normalizers cannot multiply a text without bound", "[tokenizer]") {
    const std::string doubling = R"({"type": "Replace", "pattern": {"String": "a"}, "content": "aa"})";
    JsonFile file = byte_level_file();
    std::string steps = doubling;
    const auto encode_with = [&](int more) {
        while (more-- > 0) steps += "," + doubling;
        file.normalizer = R"({"type": "Sequence", "normalizers": [)" + steps + "]}";
        return must(open_bytes(file.bytes()))->encode("a");
    };
    CHECK(must(encode_with(4)) == Ids(32, 0));
    CHECK_THAT(error_of(encode_with(20)).message(), ContainsSubstring("the limit is 32 times"));
}

TEST_CASE("a pattern that backtracks without end is an error", "[tokenizer]") {
    JsonFile file = byte_level_file();
    file.pre_tokenizer = R"({"type": "Split", "pattern": {"Regex": "(a+)+$"}, "behavior": "Isolated"})";
    CHECK_THAT(error_of(must(open_bytes(file.bytes()))->encode(std::string(100, 'a') + "b")).message(),
               ContainsSubstring("limit"));
}

VocabularyFile digits_vocabulary(const std::string& rule) {
    return VocabularyFile()
        .string("model", "gpt2")
        .string("pre", rule)
        .strings("tokens", {"1", "11", "111", "1111", "<|eot_id|>", "é!"})
        .integers("token_type", {1, 1, 1, 1, 3, 4})
        .strings("merges", {"1 1", "11 11"})
        .number("bos_token_id", 4);
}

TEST_CASE("a GGUF file's own splitting rule is used", "[tokenizer]") {
    using Case = std::pair<std::string, Ids>;
    const auto [rule, ids] = GENERATE(Case{"gpt-2", {3}}, Case{"llama-bpe", {2, 0}}, Case{"default", {1, 0, 0}},
                                      Case{"qwen2", {0, 0, 0, 0}}, Case{"smollm", {0, 0, 0, 0}});
    const auto tokenizer = must(open_bytes(digits_vocabulary(rule).bytes()));
    CHECK(must(tokenizer->encode("1111")) == ids);
    CHECK(tokenizer->adds_start_token() == (rule == "llama-bpe"));
    CHECK(must(tokenizer->encode("1é!<|eot_id|>")) == Ids{0, 5});
    CHECK(decode(*tokenizer, {0, 5, 4}) == "1é!");
}

VocabularyFile small_sentencepiece() {
    return VocabularyFile()
        .string("model", "llama")
        .strings("tokens", {"<unk>", "<s>", "</s>", "▁", "a", "b", "ab", "ba", "<x>", "zb"});
}

TEST_CASE("SentencePiece in GGUF merges by score and finds user-defined pieces", "[tokenizer]") {
    VocabularyFile file = small_sentencepiece()
                              .floats("scores", {0, 0, 0, 0, 0, 0, -2, -1, 0, -3})
                              .integers("token_type", {2, 3, 3, 1, 1, 1, 1, 1, 4, 1});
    CHECK(must(must(open_bytes(file.bytes()))->encode("aba<x>zb??")) == Ids{3, 4, 7, 8, 3, 9, 0});
    const auto tokenizer = must(open_bytes(file.flag("add_space_prefix", false).bytes()));
    CHECK(must(tokenizer->encode("aba<x>a")) == Ids{4, 7, 8, 4});
    CHECK(decode(*tokenizer, {3, 4}) == " a");
}

TEST_CASE("a bad GGUF vocabulary is refused with its cause", "[tokenizer]") {
    check_refused(digits_vocabulary("novel-rule").bytes(), "'novel-rule'");
    check_refused(VocabularyFile().string("model", "no_vocab").bytes(), "no vocabulary");
    check_refused(VocabularyFile().string("model", "bert").strings("tokens", {"a"}).bytes(), "'bert'");
    check_refused(small_sentencepiece().floats("scores", {1, 2}).bytes(), "2 entries for 10 tokens");
    check_refused(small_sentencepiece().number("bos_token_id", 10).bytes(), "start token is 10");
    check_refused(
        VocabularyFile().string("model", "llama").strings("tokens", {"a", "b", std::string(5000, 'c')}).bytes(),
        "limit is 4096");
}

std::string llama2c_file(const Strings& tokens) {
    std::string bytes = raw_bytes(std::uint32_t{8});
    for (const std::string& token : tokens) {
        bytes.append(raw_bytes(0.F)).append(raw_bytes(static_cast<std::uint32_t>(token.size()))).append(token);
    }
    return bytes;
}

TEST_CASE("a llama2.c checkpoint takes the tokenizer beside it that has its size", "[tokenizer]") {
    const TemporaryFolder folder;
    const std::string header = raw_bytes(std::array<std::int32_t, 7>{8, 16, 1, 2, 2, -5, 32});
    const auto model = folder.write("model.bin", header + raw_bytes(std::array<float, 872>{}));
    folder.write("tokenizer.bin", llama2c_file({"<unk>", "\n<s>\n", "\n</s>\n", " "}));
    CHECK_THAT(error_of(llm::open_tokenizer(model)).message(),
               ContainsSubstring("5 tokens") && ContainsSubstring("--tokenizer"));

    const std::string fitting = llama2c_file({"<unk>", "\n<s>\n", "\n</s>\n", " ", "a"});
    folder.write("mine.bin", fitting);
    const auto tokenizer = must(llm::open_tokenizer(model));
    CHECK(must(tokenizer->encode("a")) == Ids{3, 4});
    CHECK(decode(*tokenizer, {1, 4, 2}) == "a");

    folder.write("another.bin", fitting);
    CHECK_THAT(error_of(llm::open_tokenizer(model)).message(), ContainsSubstring("more than one"));
}

TEST_CASE("a file that is no tokenizer is refused", "[tokenizer]") {
    check_refused("", "empty");
    check_refused("Once upon a time, in a text file that was long enough.", "not a model, a tokenizer.json");
    check_refused("\xFF\xFE{", "UTF-16");
    check_refused(llama2c_file({"<unk>", "a token longer than the header allows"}), "token 1");
    check_refused(llama2c_file({"<unk>", "cut"}).substr(0, 26), "truncated");
}

TEST_CASE("a damaged file gives an error or a tokenizer that stays within its vocabulary", "[tokenizer]") {
    const std::string whole =
        GENERATE(sentencepiece_file().bytes(), byte_level_file().bytes(), digits_vocabulary("qwen2").bytes(),
                 small_sentencepiece().bytes(), llama2c_file({"<unk>", "<s>", "</s>", " ", "a", " a"}));
    std::mt19937 random(whole.size());
    for (int trial = 0; trial < 300; ++trial) {
        std::string bytes = whole;
        bytes[random() % bytes.size()] = static_cast<char>(random());
        if (trial % 4 == 0) bytes.resize(random() % bytes.size());
        const auto tokenizer = open_bytes(bytes);
        if (!tokenizer) {
            CHECK_THAT(tokenizer.error().message(), ContainsSubstring("sample"));
            continue;
        }
        for (const std::uint32_t id : must((*tokenizer)->encode("a ab 11<x>é\xFF"))) CHECK(id < (*tokenizer)->size());
    }
}

TEST_CASE("a stream holds a character until it is whole, and loses nothing", "[tokenizer]") {
    llm::TextStream stream;
    CHECK(stream.push("a\xF0\x9F") == "a");
    CHECK(stream.push("\xA6").empty());
    CHECK(stream.push("\x99\xC3") == "🦙");
    CHECK(stream.push("b\xFF") ==
          "\xC3"
          "b\xFF");
    CHECK(stream.push("\x80\xE2\x82") == "\x80");
    CHECK(stream.finish() == "\xE2\x82");
    CHECK(stream.finish().empty());

    std::mt19937 random(1);
    std::string in;
    std::string out;
    while (in.size() < 10'000) {
        in += static_cast<char>(random());
        out += stream.push(std::string_view(&in.back(), 1));
    }
    CHECK((out + stream.finish() == in));
}

}  // namespace
}  // namespace lanewise::test
