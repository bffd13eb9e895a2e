// What a conversation needs of a tokenizer: control tokens, templates, and the same again after conversion to GGUF.

#include "llm/tokenizer/tokenizer_files.hpp"

#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

namespace lanewise::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using llm::MarkedText;
using llm::open_tokenizer;

JsonFile chat_file() {
    return {.tokens = {"<unk>", "<s>", "</s>", "▁", "a", "<", "s", ">", "▁a"},
            .merges = {{"▁", "a"}},
            .model_options = R"("unk_token": "<unk>", "fuse_unk": true)",
            .added_tokens =
                R"([{"id": 0, "content": "<unk>", "special": true}, {"id": 1, "content": "<s>", "special": true},
                                {"id": 9, "content": "<|end|>", "special": true, "rstrip": true}])",
            .pre_tokenizer = R"({"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": false})"};
}

TEST_CASE("a control token is found only where all its bytes are trusted", "[tokenizer]") {
    const TemporaryFolder folder;
    folder.write("tokenizer.json", chat_file().bytes());
    folder.write("tokenizer_config.json", R"({"bos_token": "<s>", "eos_token": "</s>", "chat_template": [
        {"name": "tool_use", "template": "tools"}, {"name": "rag", "template": "other"}, {"name": "default", "template": "usual"}],
        "added_tokens_decoder": {"10": {"content": "[TOOL]", "special": true, "lstrip": true}}})");
    const auto tokenizer = must(open_tokenizer(GENERATE(false, true) ? convert_to_gguf(folder, 11) : folder.path()));

    CHECK(must(tokenizer->encode(MarkedText{"<s>a<s>", {{0, 3}}})) == Ids{1, 4, 5, 6, 7});
    CHECK(must(tokenizer->encode(MarkedText{"<s><s>", {{0, 2}, {4, 6}}})) == must(tokenizer->encode("<s><s>")));
    CHECK(must(tokenizer->encode(MarkedText{"a<|end|> \n a [TOOL]</s>", {{1, 8}, {13, 23}}})) == Ids{8, 9, 4, 10, 2});
    CHECK(error_of(tokenizer->encode(MarkedText{"<s>", {{0, 4}}})).kind() == ErrorKind::invalid_argument);

    CHECK(tokenizer->spelling(10) == "[TOOL]");
    CHECK(tokenizer->piece(10, false).empty());
    CHECK(tokenizer->spelling(8) == " a");
    CHECK(tokenizer->spelling(11).empty());
    CHECK(Ids(std::from_range, tokenizer->stop_tokens()) == Ids{2, 9});
    const llm::ChatSettings& chat = tokenizer->chat();
    CHECK(Strings{chat.chat_template, chat.tool_template, chat.start_text, chat.end_text} ==
          Strings{"usual", "tools", "<s>", "</s>"});
}

TEST_CASE("trust follows a control token through the normalizers", "[tokenizer]") {
    JsonFile file = chat_file();
    file.added_tokens = R"([{"id": 1, "content": "<s>", "special": true, "normalized": true}])";
    file.pre_tokenizer = "null";
    file.normalizer = R"({"type": "Sequence", "normalizers": [{"type": "Prepend", "prepend": "▁"},
                          {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}]})";
    CHECK(must(must(open_bytes(file.bytes()))->encode(MarkedText{"<s> <s> <s>", {{0, 3}, {7, 11}}})) ==
          Ids{1, 3, 5, 6, 7, 1});
}

TEST_CASE("a turn's markers are control tokens even where a GGUF file calls them text", "[tokenizer]") {
    const auto tokenizer =
        must(open_bytes(VocabularyFile()
                            .string("model", "llama")
                            .flag("add_space_prefix", false)
                            .strings("tokens", {"<unk>", "<s>", "</s>", "<start_of_turn>", "<end_of_turn>", "[PAD5]"})
                            .integers("token_type", {2, 3, 3, 4, 1, 5})
                            .bytes()));
    CHECK(must(tokenizer->encode("<start_of_turn><end_of_turn>")) == Ids{0});
    CHECK(must(tokenizer->encode(all_trusted("<start_of_turn><end_of_turn>[PAD5]"))) == Ids{3, 4, 0});
    CHECK(Ids(std::from_range, tokenizer->stop_tokens()) == Ids{2, 4});
}

TEST_CASE("the chat template comes from the first file that has one", "[tokenizer]") {
    const TemporaryFolder folder;
    folder.write("tokenizer.json", chat_file().bytes());
    const auto check_template = [&](const std::string& name, const std::string& contents, const std::string& expected) {
        const std::filesystem::path path = folder.write(name, "\xEF\xBB\xBF" + contents);
        const llm::ChatSettings chat = must(open_tokenizer(folder.path()))->chat();
        CHECK(chat.chat_template == expected);
        CHECK(chat.source == path);
    };
    check_template("tokenizer_config.json", R"({"chat_template": null})", "");
    check_template("tokenizer_config.json", "{\r\n\"chat_template\": \"one\"\r\n}\r\n", "one");
    check_template("chat_template.json", R"({"chat_template": "two"})", "two");
    check_template("chat_template.jinja", "three\r\nfour\rfive\n", "three\nfour\nfive\n");
    folder.write("additional_chat_templates/tool_use.jinja", "tools");
    CHECK(must(open_tokenizer(folder.path()))->chat().tool_template == "tools");
}

TEST_CASE("bad chat settings are refused with their file and cause", "[tokenizer]") {
    using Case = std::array<std::string, 3>;
    const auto [name, contents, cause] =
        GENERATE(Case{"chat_template.jinja", "\xFF\xFE{", "UTF-16"},
                 Case{"chat_template.jinja", "a\ncaf\xE9", "line 2 is not UTF-8"},
                 Case{"chat_template.jinja", std::string(2 << 20, 'a'), "limit"},
                 Case{"chat_template.json", "{", "not valid JSON"},
                 Case{"tokenizer_config.json", R"({"chat_template": 7})", "a string or a list"},
                 Case{"tokenizer_config.json", R"({"chat_template": [{"name": "default"}]})", "template' is missing"},
                 Case{"tokenizer_config.json", R"({"added_tokens_decoder": {"x": {"content": "x"}}})", "a token's id"});
    const TemporaryFolder folder;
    folder.write("tokenizer.json", chat_file().bytes());
    folder.write(name, contents);
    CHECK_THAT(error_of(open_tokenizer(folder.path())).message(), ContainsSubstring(name) && ContainsSubstring(cause));
}

TEST_CASE("a GGUF vocabulary has exactly the model's number of tokens", "[tokenizer]") {
    const TemporaryFolder folder;
    folder.write("tokenizer.json", chat_file().bytes());
    const auto padded = must(open_tokenizer(convert_to_gguf(folder, 16)));
    CHECK(padded->size() == 16);
    CHECK(padded->piece(15, false).empty());
    CHECK(must(open_tokenizer(convert_to_gguf(folder, 9)))->size() == 9);
    CHECK_THAT(error_of(llm::gguf_vocabulary(folder.path(), 8)).message(), ContainsSubstring("10 tokens do not fit"));
}

TEST_CASE("steps that GGUF cannot describe are refused by name", "[tokenizer]") {
    const auto refuses = [](std::string JsonFile::* member, const char* json, const char* cause) {
        const TemporaryFolder folder;
        JsonFile file = chat_file();
        file.*member = json;
        const Error error = error_of(llm::gguf_vocabulary(folder.write("tokenizer.json", file.bytes()), 10));
        CHECK(error.kind() == ErrorKind::unsupported);
        CHECK_THAT(error.message(), ContainsSubstring("tokenizer.json") && ContainsSubstring(cause));
    };
    refuses(&JsonFile::normalizer, R"({"type": "NFKC"})", "NFKC");
    refuses(&JsonFile::pre_tokenizer, "null", "does not mark spaces");
    refuses(&JsonFile::pre_tokenizer, R"({"type": "ByteLevel", "add_prefix_space": true})", "add_prefix_space");
    refuses(&JsonFile::pre_tokenizer,
            R"({"type": "Sequence", "pretokenizers": [{"type": "Split", "pattern": {"Regex": "novel+"}},
                {"type": "ByteLevel", "add_prefix_space": false, "use_regex": false}]})",
            "'novel+'");
}

}  // namespace
}  // namespace lanewise::test
