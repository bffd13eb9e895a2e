// Compares the engine with Hugging Face transformers, which LANEWISE_ORACLE_PYTHON runs.

#include "cli/process.hpp"
#include "llm/engine/fixtures.hpp"
#include "llm/engine/model.hpp"
#include "llm/hub/hub.hpp"
#include "llm/tokenizer/tokenizer.hpp"
#include "support/temporary_folder.hpp"

#include <cstdlib>
#include <cstring>

namespace lanewise::test {
namespace {

using Tokens = std::vector<std::uint32_t>;

constexpr const char* oracle_script =
#include "transformers_oracle.inc"
    ;

void ask_oracle(const cli::Arguments& question, const TemporaryFolder& folder) {
    const char* python = std::getenv("LANEWISE_ORACLE_PYTHON");
    if (python == nullptr || *python == '\0') SKIP("LANEWISE_ORACLE_PYTHON names no Python with transformers");
    cli::Arguments arguments{python, folder.write("oracle.py", oracle_script)};
    arguments.append_range(question);
    arguments.push_back(folder.path());
    const cli::FinishedProcess finished = must(cli::run_process(arguments, cli::Capture::output_and_errors));
    INFO(finished.output);
    REQUIRE(finished.status == 0);
}

template <class T>
std::vector<T> read_values(const std::filesystem::path& path) {
    const std::string bytes = read_file(path);
    std::vector<T> values(bytes.size() / sizeof(T));
    std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
    return values;
}

void check_logits(const Device& device, const std::string& model_case, double tolerance) {
    const TemporaryFolder folder;
    ask_oracle({"logits", model_case}, folder);
    const auto tokens = read_values<std::uint32_t>(folder / "tokens.bin");
    const auto context = static_cast<std::uint32_t>(tokens.size());
    llm::Model model = must(llm::Model::load(device, must(llm::open_checkpoint(folder.path())), {context}));
    must(model.append(tokens));
    CAPTURE(model_case);
    CHECK(relative_error(must(model.logits()), widened(read_values<float>(folder / "logits.bin"))) < tolerance);
}

}  // namespace

TEST_CASE("logits match transformers on random weights in TinyLlama's shape", "[transformers]") {
    const Device device = GENERATE(every_device());
    // A GPU keeps its cache in f16. The CPU takes two of the 22 layers, to spare a small machine's time and memory.
    check_logits(device, device.info().is_software ? "tinyllama-2-layers" : "tinyllama",
                 device.info().kind == DeviceKind::cpu ? 2e-5 : 2e-3);
}

TEST_CASE("logits match transformers with RoPE scaling, biases, and GPT-2's layers", "[transformers]") {
    const Device device = GENERATE(every_device());
    // transformers works out RoPE's angles in f32, which at position 600 is the largest error here.
    check_logits(device, GENERATE("llama3-rope", "biased", "gpt2"), 1e-4);
}

TEST_CASE("the demo's models give transformers' greedy tokens on the CPU", "[transformers]") {
    const std::string name = GENERATE("HuggingFaceTB/SmolLM2-135M-Instruct", "openai-community/gpt2");
    const std::string text = "Once upon a time";
    const auto path = llm::locate_model(name);
    if (!path) SKIP(path.error().message());
    const TemporaryFolder folder;
    ask_oracle({"greedy", *path, text}, folder);

    const Tokens prompt = must(must(llm::open_tokenizer(*path))->encode(text));
    CHECK(prompt == read_values<std::uint32_t>(folder / "tokens.bin"));
    llm::Model model = must(llm::Model::load(must(Device::open("cpu")), must(llm::open_checkpoint(*path)), {128}));
    must(model.append(prompt));
    must(model.generate(64, {}, [](std::uint32_t) { return true; }));
    const Tokens generated(std::from_range, model.tokens().subspan(prompt.size()));
    CHECK(generated == read_values<std::uint32_t>(folder / "greedy.bin"));
}

}  // namespace lanewise::test
