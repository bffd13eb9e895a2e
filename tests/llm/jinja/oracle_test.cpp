// Compares with Jinja2, which LANEWISE_ORACLE_PYTHON runs, on our own templates and on those in LANEWISE_PEER_SOURCE.

#include "cli/process.hpp"
#include "formats/gguf/gguf.hpp"
#include "llm/jinja/template.hpp"
#include "support/outcome.hpp"
#include "support/temporary_folder.hpp"

#include <sstream>

namespace lanewise::test {
namespace {

using formats::JsonValue;
using llm::jinja::Template;

constexpr const char* oracle_script =
#include "jinja_oracle.py.inc"
    ;
constexpr const char* language_cases =
#include "language_cases.txt.inc"
    ;
constexpr const char* conversations_json =
#include "conversations.json.inc"
    ;

struct Source {
    std::string name;
    std::string text;
};

/// For each source, an answer for each set of variables.
JsonValue ask_oracle(const std::vector<Source>& sources, const JsonValue::Array& variable_sets) {
    const char* python = std::getenv("LANEWISE_ORACLE_PYTHON");
    if (python == nullptr || *python == '\0') SKIP("LANEWISE_ORACLE_PYTHON names no Python with jinja2");
    JsonValue::Array templates;
    for (const Source& source : sources) templates.emplace_back(source.text);
    const JsonValue questions = JsonValue::Object{{"templates", templates}, {"variables", variable_sets}};
    const TemporaryFolder folder;
    const cli::Arguments command{python, folder.write("oracle.py", oracle_script),
                                 folder.write("questions.json", questions.dump()), folder / "answers.json"};
    const cli::FinishedProcess finished = must(cli::run_process(command, cli::Capture::output_and_errors));
    INFO(finished.output);
    REQUIRE(finished.status == 0);
    return must(JsonValue::parse(read_file(folder / "answers.json"), "answers"));
}

void check_answer(const Result<llm::MarkedText>& ours, const JsonValue& answer) {
    if (const auto* expected = answer["text"].as<std::string>()) {
        CHECK((ours ? ours->bytes : ours.error().message()) == *expected);
    } else if (ours) {
        FAIL_CHECK("rendered " << ours->bytes << " where Jinja2 gives " << answer.dump());
    } else if (const auto* raised = answer["message"].as<std::string>()) {
        CAPTURE(ours.error().message(), *raised);
        CHECK(ours.error().kind() == ErrorKind::invalid_argument);
        CHECK(ours.error().message().ends_with(": " + *raised));
    }
}

/// Returns how many renderings gave text.
std::size_t compare_with_oracle(const std::vector<Source>& sources, const JsonValue::Array& variable_sets) {
    const JsonValue table = ask_oracle(sources, variable_sets);
    std::size_t rendered = 0;
    for (std::size_t row = 0; row < sources.size(); ++row) {
        const Result<Template> compiled = Template::compile(sources[row].text, sources[row].name);
        const auto& answers = *table.as<JsonValue::Array>()->at(row).as<JsonValue::Array>();
        for (std::size_t column = 0; column < variable_sets.size(); ++column) {
            CAPTURE(sources[row].name, column);
            const auto ours = compiled ? compiled->render(variable_sets[column]) : std::unexpected(compiled.error());
            check_answer(ours, answers.at(column));
            rendered += ours ? 1 : 0;
        }
    }
    return rendered;
}

std::string replaced(std::string text, std::string_view old, std::string_view replacement) {
    for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos;) text.replace(at, old.size(), replacement);
    return text;
}

std::vector<Source> real_templates() {
    const char* peer = std::getenv("LANEWISE_PEER_SOURCE");
    if (peer == nullptr || *peer == '\0') SKIP("LANEWISE_PEER_SOURCE names no copy of llama.cpp");
    // The two renderings happen at different times.
    const std::string stopped_clock =
        "{% macro strftime_now(f) %}{{ f|replace('%Y', 2024)|replace('%m', '07')|replace('%d', 26) }}{% endmacro %}";
    std::vector<Source> sources;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(std::filesystem::path(peer) / "models")) {
        const std::filesystem::path& path = entry.path();
        if (path.extension() == ".jinja") sources.push_back({path.filename(), stopped_clock + read_file(path)});
        if (path.extension() != ".gguf") continue;
        const formats::Gguf file = must(formats::open_gguf(path));
        if (const auto source = file.metadata.string("tokenizer.chat_template")) {
            sources.push_back({path.filename(), stopped_clock + std::string(*source)});
        }
    }
    return sources;
}

JsonValue::Array chat_variable_sets() {
    const JsonValue material = must(JsonValue::parse(conversations_json, "conversations.json"));
    JsonValue::Array sets;
    for (const JsonValue& messages : *material["conversations"].as<JsonValue::Array>()) {
        JsonValue variables = JsonValue::Object{{"messages", messages}, {"bos_token", "<s>"}, {"eos_token", "</s>"}};
        const auto add_set_with = [&](const JsonValue::Object& changes) {
            for (const auto& [name, value] : changes) variables.set(name, value);
            sets.push_back(variables);
        };
        add_set_with({{"add_generation_prompt", true}});
        add_set_with({{"add_generation_prompt", false}, {"tools", nullptr}, {"documents", nullptr}});
        add_set_with({{"add_generation_prompt", true}, {"tools", material["tools"]}, {"enable_thinking", true}});
        add_set_with({{"enable_thinking", false},
                      {"documents", material["documents"]},
                      {"builtin_tools", JsonValue::Array{"brave_search"}}});
    }
    return sets;
}

}  // namespace

TEST_CASE("the language behaves as in Jinja2", "[jinja]") {
    const JsonValue variables = must(JsonValue::parse(R"({
        "s": "héllo wörld 😀", "n": 5, "l": [3, 1, 2], "nothing": null, "d": {"b": [1.5, null, "é"], "a": 1},
        "people": [{"name": "Cy", "age": 3, "pet": "cat"}, {"name": "al", "age": 9}, {"name": "Bo", "age": 3}]})",
                                                      "variables"));
    std::vector<Source> sources;
    std::istringstream lines(language_cases);
    for (std::string line; std::getline(lines, line);) {
        if (!line.starts_with('#')) sources.push_back({line, replaced(replaced(line, "⏎", "\n"), "␍", "\r")});
    }
    CHECK(compare_with_oracle(sources, {variables}) > sources.size() / 2);
}

TEST_CASE("real chat templates render as in Jinja2", "[jinja]") {
    const std::vector<Source> sources = real_templates();
    const JsonValue::Array variable_sets = chat_variable_sets();
    const std::size_t rendered = compare_with_oracle(sources, variable_sets);
    CAPTURE(sources.size(), variable_sets.size());
    CHECK(rendered > sources.size() * variable_sets.size() / 2);
}

}  // namespace lanewise::test
