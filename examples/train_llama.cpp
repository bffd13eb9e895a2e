// A small Llama learns a text file, a byte to a token. `lanewise generate` runs the folder that it writes.

#include "training/course.hpp"

#include <cstdio>
#include <fstream>
#include <sstream>

namespace lw = lanewise;
namespace nn = lw::nn;

constexpr nn::LlamaShape shape{.width = 128, .hidden = 384, .layers = 3, .heads = 2, .context = 128};
constexpr std::uintmax_t largest_text = 100'000'000;

std::unexpected<lw::Error> refuse(const std::string& file, const std::string& why) {
    return std::unexpected(lw::Error(lw::ErrorKind::io, file + ": " + why));
}

lw::Result<std::vector<std::uint8_t>> read_text(const std::string& file) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(file, error);
    if (error) return refuse(file, error.message());
    if (size <= shape.context || size > largest_text)
        return refuse(file, "it must have more than 128 bytes, and at most 100 MB");
    std::vector<std::uint8_t> text(size);
    if (!std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(text.data()), std::ssize(text)))
        return refuse(file, "cannot be read");
    return text;
}

/// Byte-level BPE with no merges. It spells a byte that has no glyph as the next character from U+0100.
lw::Result<void> save_tokenizer(const std::string& file) {
    std::ostringstream json;
    json << R"({"version": "1.0", "added_tokens": [], "model": {"type": "BPE", "merges": [], "vocab": {)";
    for (unsigned byte = 0, spare = 256; byte < 256; ++byte) {
        const bool has_glyph = (byte > 32 && byte < 127) || (byte > 160 && byte != 173);
        char entry[32];
        std::snprintf(entry, sizeof entry, R"(%s"\u%04x": %u)", byte > 0 ? ", " : "", has_glyph ? byte : spare++, byte);
        json << entry;
    }
    const char* const bytes =
        R"({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": false, "use_regex": false})";
    json << R"(}}, "pre_tokenizer": )" << bytes << R"(, "decoder": )" << bytes << "}\n";
    const std::string partial = file + ".partial";
    if ((std::ofstream(partial) << json.str() << std::flush) && std::rename(partial.c_str(), file.c_str()) == 0)
        return {};
    return refuse(file, "cannot be written");
}

lw::Result<void> run(const Flags& flags) {
    const std::vector<std::uint8_t> bytes = LW_TRY(read_text(flags.data));
    const nn::Graph graph(LW_TRY(lw::dist::Communicator::open(flags.device)), flags.seed);
    const nn::Tensor text = graph.constant(bytes, {std::ssize(bytes)});
    const nn::Tensor starts = nn::shuffled_indices(graph, std::ssize(bytes) - shape.context, flags.batch);
    const nn::Tensor windows = nn::windows(text, starts, shape.context + 1);
    const nn::Tensor logits = nn::llama(nn::slice(windows, 1, 0, shape.context), shape);
    const nn::Tensor loss = nn::cross_entropy(logits, nn::slice(windows, 1, 1, shape.context));

    nn::TrainerOptions options = options_for(flags, flags.steps);
    options.max_gradient_norm = 1;
    options.decays_vectors = false;
    const nn::AdamW optimiser{.learning_rate = flags.rate, .beta2 = 0.95, .weight_decay = 0.1F};
    const auto trainer = LW_TRY(nn::Trainer::create(nn::backward(loss), optimiser, options));
    LW_TRY(train(graph, trainer, flags.steps, flags));
    if (graph.ranks().rank() != 0) return {};
    LW_TRY(nn::save_llama(graph, shape, flags.out));
    LW_TRY(save_tokenizer(flags.out + "/tokenizer.json"));
    std::printf("last loss: %.3f on %s\n", trainer.losses().back(), graph.ranks().device().info().name.c_str());
    return {};
}

int main(int argc, char** argv) {
    return run_example(argc, argv, "Train a small Llama on a text file", {.steps = 1000, .batch = 16, .rate = 3e-3F},
                       run);
}
