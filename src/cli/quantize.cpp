// lanewise quantize: writes a model as a GGUF file of another weight type.

#include "cli/model_flags.hpp"
#include "formats/json_text.hpp"
#include "formats/letter_case.hpp"
#include "formats/system/files.hpp"
#include "llm/hub/hub.hpp"
#include "llm/quantise/quantise.hpp"

#include <algorithm>
#include <cstdio>
#include <memory>

namespace lanewise::cli {
namespace {

struct QuantizeSettings {
    std::string source, target, type;
};

Result<void> quantize(const QuantizeSettings& options) {
    const llm::Recipe& recipe =
        *std::ranges::find(llm::recipes, formats::lower_case(options.type),
                           [](const llm::Recipe& one) { return formats::lower_case(one.name); });
    const bool is_watched = formats::system::is_terminal(stderr);
    const auto report = [&](const formats::StoredTensor& tensor, std::size_t done, std::size_t all) {
        if (is_watched)
            std::fprintf(stderr, "\r\033[K%zu/%zu %s %s", done + 1, all, tensor.type_name.c_str(),
                         formats::printable(tensor.name).c_str());
    };
    const auto outcome = llm::quantise(LW_TRY(llm::locate_model(options.source)), options.target, recipe, report);
    if (is_watched) std::fputs("\r\033[K", stderr);
    const llm::QuantisedFile file = LW_TRY(outcome);
    if (file.was_quantised) {
        std::fprintf(
            stderr,
            "lanewise: warning: %s was quantised already, and the errors add up; an F16 or BF16 source is better\n",
            options.source.c_str());
    }
    const auto bytes = static_cast<double>(file.bytes);
    std::printf("%s: %.1f MiB of weights, %.2f bits each\n", options.target.c_str(), bytes / (1 << 20),
                8 * bytes / static_cast<double>(file.weights));
    return {};
}

}  // namespace

Command quantize_command() {
    const auto options = std::make_shared<QuantizeSettings>();
    std::vector<std::string> types;
    for (const llm::Recipe& recipe : llm::recipes)
        types.insert(types.end(), {std::string(recipe.name), formats::lower_case(recipe.name)});
    return {
        "quantize",
        "Write a language model as a GGUF file of another weight type",
        {
            {"IN", std::string(model_help), &options->source, true},
            {"OUT", "The GGUF file to write", &options->target, true},
            {"--type", "The weight type", &options->type, true, types},
        },
        [options] { return quantize(*options); },
    };
}

}  // namespace lanewise::cli
