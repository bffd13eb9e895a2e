#include "cli/command.hpp"
#include "formats/system_failure.hpp"
#include "llm/hub/hub.hpp"
#include "llm/tokenizer/normalizer.hpp"
#include "llm/tokenizer/tokenizer.hpp"

#include <array>
#include <cstdio>

namespace lanewise::cli {
namespace {

struct TokenizeArguments {
    std::string model;
    std::string tokenizer;
};

Result<std::string> read_standard_input() {
    std::string input;
    std::array<char, 1 << 16> block{};
    while (std::feof(stdin) == 0) {
        input.append(block.data(), std::fread(block.data(), 1, block.size(), stdin));
        if (std::ferror(stdin) != 0) return formats::system_failure("standard input", "read", errno);
        LW_TRY(llm::check_text_size(input.size()));
    }
    return input;
}

Result<void> print_ids(std::span<const std::uint32_t> ids) {
    std::string array = "[";
    for (const std::uint32_t id : ids) array.append(array.size() > 1 ? ", " : "").append(std::to_string(id));
    array += "]\n";
    if (std::fputs(array.c_str(), stdout) == EOF || std::fflush(stdout) != 0) {
        return formats::system_failure("standard output", "write", errno);
    }
    return {};
}

Result<void> tokenize(const TokenizeArguments& arguments) {
    // Found even beside --tokenizer, so that a mistyped MODEL is reported.
    const std::filesystem::path model = LW_TRY(llm::locate_model(arguments.model, llm::ModelParts::tokenizer));
    const std::filesystem::path source = arguments.tokenizer.empty() ? model.string() : arguments.tokenizer;
    const std::unique_ptr<llm::Tokenizer> tokenizer = LW_TRY(llm::open_tokenizer(source));
    const std::string input = LW_TRY(read_standard_input());
    return print_ids(LW_TRY(tokenizer->encode(input)));
}

}  // namespace

Command tokenize_command() {
    const auto arguments = std::make_shared<TokenizeArguments>();
    return {.name = "tokenize",
            .help = "Encode standard input as a JSON array of token ids, with no token added",
            .options = {{.names = "MODEL",
                         .help = "A model's file or folder, a Hugging Face name, or a tokenizer file",
                         .value = &arguments->model,
                         .required = true},
                        {.names = "--tokenizer",
                         .help = "A tokenizer file to use in place of the model's own",
                         .value = &arguments->tokenizer}},
            .run = [arguments] { return tokenize(*arguments); }};
}

}  // namespace lanewise::cli
