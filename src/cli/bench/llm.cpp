// lanewise bench llm: times decoding, with sampling and each token's return to the host, or the reading of a prompt.

#include <lanewise/lanewise.hpp>

#include "cli/bench/llama_bench.hpp"
#include "cli/command.hpp"
#include "cli/scratch_folder.hpp"
#include "formats/atomic_file.hpp"
#include "llm/checkpoint/random_model.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <cstdio>
#include <memory>

namespace lanewise::cli {
namespace {

struct LlmSettings {
    std::string model, llama_bench, device, keep, logits;
    LlmWork work;
};

struct Measurement {
    Rate rate;
    double memory_bytes;  ///< What the device lost between loading and the last token.
    double weight_bytes, cache_bytes;
};

std::string shape_names() {
    std::string names;
    for (const llm::RandomModel& model : llm::benchmark_models()) names += (names.empty() ? "" : ", ") + model.name;
    return names;
}

/// The matrices as the file stores them; norms and biases are too small to matter.
double weight_bytes(const llm::Checkpoint& checkpoint) {
    std::size_t bytes =
        checkpoint.token_embedding.bytes.size() + (checkpoint.output ? checkpoint.output->bytes.size() : 0);
    for (const llm::LayerWeights& layer : checkpoint.layers) {
        for (const llm::Affine* part : {&layer.query, &layer.key, &layer.value, &layer.attention_output})
            bytes += part->weight.bytes.size();
        for (const auto& [gate, up, down] : layer.feed_forwards)
            bytes += (gate ? 2 : 1) * up.weight.bytes.size() + down.weight.bytes.size();
    }
    return static_cast<double>(bytes);
}

Result<void> write_logits(const std::string& path, std::span<const std::uint32_t> tokens,
                          std::span<const float> logits) {
    const auto list = [](const auto& numbers) {
        std::string all;
        for (const auto number : numbers) all += text("{}{}", all.empty() ? "" : ",", number);
        return all;
    };
    return formats::write_atomically(
        path, text(R"({{"version":1,"tokens":[{}],"logits":[{}]}})", list(tokens), list(logits)));
}

Result<Measurement> measure(const Device& device, const llm::Checkpoint& checkpoint, const LlmSettings& options) {
    const auto free_before = static_cast<double>(LW_TRY(device.free_memory()));
    auto engine = LW_TRY(llm::Engine::load(device, checkpoint, options_for(options.work)));
    const TimedWork timed = LW_TRY(time_work(engine, options.work));
    if (!options.logits.empty()) LW_TRY(write_logits(options.logits, timed.tokens, LW_TRY(engine.logits(0))));
    return Measurement{timed.rate, free_before - static_cast<double>(LW_TRY(device.free_memory())),
                       weight_bytes(checkpoint), static_cast<double>(engine.cache_bytes())};
}

void print(const LlmSettings& options, const DeviceInfo& device, const Measurement& ours) {
    constexpr double mebibyte = 1 << 20;
    std::printf("model      %s\ndevice     %s (%s)\n", options.model.c_str(), device.name.c_str(),
                device.model.c_str());
    std::printf("work       %u tokens%s%s from position %u, %u times\n", options.work.tokens,
                options.work.texts > 1 ? text(" in each of {} texts", options.work.texts).c_str() : "",
                options.work.is_prompt ? " of a prompt" : "", options.work.depth, options.work.repetitions);
    if (device.kind != DeviceKind::cpu) {
        std::printf("memory     %.0f MiB, for %.0f MiB of weights and %.0f MiB of cache (%+.1f%%)\n",
                    ours.memory_bytes / mebibyte, ours.weight_bytes / mebibyte, ours.cache_bytes / mebibyte,
                    100 * (ours.memory_bytes / (ours.weight_bytes + ours.cache_bytes) - 1));
    }
    std::printf("lanewise   %.1f ± %.1f tokens/s\n", ours.rate.mean, ours.rate.deviation);
    std::fflush(stdout);
}

Result<void> bench_file(const LlmSettings& options, const Device& device, const std::filesystem::path& path) {
    const Measurement ours = LW_TRY(measure(device, LW_TRY(llm::open_checkpoint(path)), options));
    print(options, device.info(), ours);
    if (options.llama_bench.empty()) return {};

    const PeerResult peer = LW_TRY(run_llama_bench(options.llama_bench, path, device.info(), options.work));
    std::printf("llama.cpp  %.1f ± %.1f tokens/s (%s)\n", peer.rate.mean, peer.rate.deviation, peer.build.c_str());
    std::printf("ratio      %.2f\n", ours.rate.mean / peer.rate.mean);
    return {};
}

Result<void> bench(const LlmSettings& options) {
    const LlmWork& work = options.work;
    if (work.tokens == 0 || work.repetitions == 0 || work.texts == 0 ||
        (std::uint64_t{work.depth} + work.tokens + llm::page_cells) > UINT32_MAX / work.texts) {
        return failure(ErrorKind::invalid_argument,
                       "--tokens, --texts and --repetitions must be 1 or more, and all the texts' tokens below 2^32");
    }
    if (work.is_prompt && work.texts > 1)
        return failure(ErrorKind::invalid_argument, "--prompt times one text, so it cannot go with --texts");
    const Device device = LW_TRY(Device::open(options.device));
    if (std::error_code ignored; std::filesystem::exists(options.model, ignored)) {
        return bench_file(options, device, options.model);
    }

    const auto shapes = llm::benchmark_models();
    const auto shape = std::ranges::find(shapes, options.model, &llm::RandomModel::name);
    if (shape == shapes.end()) {
        return failure(ErrorKind::not_found, "{}: no such file, and not one of the shapes {}", options.model,
                       shape_names());
    }
    const ScratchFolder folder = LW_TRY(ScratchFolder::create());
    const std::filesystem::path path =
        options.keep.empty() ? folder / (shape->name + ".gguf") : std::filesystem::path(options.keep);
    std::fprintf(stderr, "writing random weights to %s\n", path.c_str());
    LW_TRY(llm::write_random_gguf(*shape, path, 0));
    return bench_file(options, device, path);
}

}  // namespace

Command bench_llm_command() {
    const auto options = std::make_shared<LlmSettings>();
    return {
        "bench llm",
        "Time a language model's decoding, alone or beside llama.cpp",
        {
            {"MODEL", "A GGUF file, or for random weights one of " + shape_names(), &options->model, true},
            {"--llama-bench", "The path of a llama-bench to run on the same file", &options->llama_bench},
            {"--tokens", "Tokens to generate in each run", &options->work.tokens},
            {"--prompt", "Time reading the tokens as a prompt, in place of generating them", &options->work.is_prompt},
            {"--depth", "Positions already in the cache", &options->work.depth},
            {"--texts", "Texts to generate at once", &options->work.texts},
            {"--keep", "Write the random weights to this file, and leave it", &options->keep},
            {"--logits", "Write the first text's tokens and last logits to this file, as JSON", &options->logits},
            {"--repetitions", "Timed runs", &options->work.repetitions},
            {"--device", "cuda[:N], webgpu[:N] or cpu (default: the best present)", &options->device},
        },
        [options] { return bench(*options); },
    };
}

}  // namespace lanewise::cli
