// Compares the engine with Hugging Face transformers, which LANEWISE_ORACLE_PYTHON runs.

#include "cli/process.hpp"
#include "llm/engine/fixtures.hpp"
#include "llm/engine/single_text.hpp"
#include "llm/hub/hub.hpp"
#include "llm/tokenizer/tokenizer.hpp"
#include "support/temporary_folder.hpp"

#include <cstdlib>
#include <cstring>
#include <map>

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

void round_matrices_to_f16(llm::Checkpoint& checkpoint) {
    const auto round = [&](llm::Tensor& tensor) {
        const auto halves = std::make_shared<std::vector<half>>(std::from_range, tensor.decoded());
        checkpoint.storage.push_back(halves);
        tensor.type = ElementType::f16;
        tensor.bytes = std::as_bytes(std::span(*halves));
    };
    round(checkpoint.output ? *checkpoint.output : checkpoint.token_embedding);
    for (llm::LayerWeights& layer : checkpoint.layers) {
        for (llm::Affine* part : {&layer.query, &layer.key, &layer.value, &layer.attention_output}) round(part->weight);
        for (auto& [gate, up, down] : layer.feed_forwards) {
            if (gate) round(gate->weight);
            round(up.weight);
            round(down.weight);
        }
    }
}

/// The last token is taken alone, as in decoding, and those before it in batches.
void check_logits(const Device& device, const std::filesystem::path& folder, double tolerance, bool rounds = false) {
    const auto tokens = read_values<std::uint32_t>(folder / "tokens.bin");
    const auto context = static_cast<std::uint32_t>(tokens.size());
    llm::Checkpoint checkpoint = must(llm::open_checkpoint(folder));
    if (rounds) round_matrices_to_f16(checkpoint);
    const Doubles want = widened(read_values<float>(folder / "logits.bin"));
    const auto format = device.info().kind == DeviceKind::cpu ? std::optional(llm::CacheFormat::f32) : std::nullopt;
    for (const llm::Schedule schedule : schedules_of(device)) {
        CAPTURE(folder.filename(), schedule);
        auto model = must(llm::SingleText::load(
            device, checkpoint, {.context = context, .texts = 2, .cache_format = format, .schedule = schedule}));
        must(model.append(tokens));
        CHECK(relative_error(must(model.logits()), want) < tolerance);
        must(model.engine().run(
            std::array{llm::Step{0, context - 2, tokens[context - 2]}, llm::Step{0, context - 1, tokens.back()}}, 2));
        CHECK(relative_error(must(model.engine().logits(1)), want) < tolerance);
    }
}

}  // namespace

TEST_CASE("logits match transformers on random weights in TinyLlama's shape", "[transformers]") {
    const Device device = GENERATE(every_device());
    // A GPU keeps its cache in f16. The CPU takes two of the 22 layers, to spare a small machine's time and memory.
    const std::string layers = device.info().is_software ? "2" : "22";
    static std::map<std::string, TemporaryFolder> folders;
    const TemporaryFolder& folder = folders[layers];
    if (!std::filesystem::exists(folder / "logits.bin")) ask_oracle({"tinyllama", layers}, folder);
    check_logits(device, folder.path(), device.info().kind == DeviceKind::cpu ? 2e-5 : 2e-3);
}

TEST_CASE("each family's logits match transformers, past its window and at scaled positions", "[transformers]") {
    static const TemporaryFolder folder;
    if (!std::filesystem::exists(folder / "gpt2")) ask_oracle({"families"}, folder);
    const Device device = GENERATE(every_device());
    std::size_t count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
        if (!entry.is_directory()) continue;
        // transformers works out RoPE's angles in f32, which at position 600 is the largest error here.
        check_logits(device, entry.path(), 1e-4);
        // F32 weights never meet tensor cores.
        if (device.info().kind == DeviceKind::cuda) check_logits(device, entry.path(), 5e-3, true);
        ++count;
    }
    CHECK(count == 14);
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
    auto model = must(llm::SingleText::load(must(Device::open("cpu")), must(llm::open_checkpoint(*path)), {128}));
    must(model.append(prompt));
    must(model.generate(64));
    const Tokens generated(std::from_range, model.tokens().subspan(prompt.size()));
    CHECK(generated == read_values<std::uint32_t>(folder / "greedy.bin"));
}

}  // namespace lanewise::test
