#include "flags.hpp"

#include <CLI/CLI.hpp>

#include <cstdio>

int run_example(int argc, char** argv, const char* summary, Flags flags,
                const std::function<lanewise::Result<void>(const Flags&)>& run) {
    CLI::App app(summary);
    app.option_defaults()->always_capture_default();
    if (flags.epochs > 0) {
        app.add_option("--data", flags.data,
                       "A folder of MNIST's four files, gzipped or plain; else they are downloaded");
        app.add_option("--mirror", flags.mirror, "Where to download them from");
        app.add_option("--epochs", flags.epochs)->check(CLI::Range(1, 10'000));
        app.add_option("--out", flags.out, "A safetensors file for the weights");
        app.add_flag("--validate", flags.validates, "Hold out the last sixth of the training set, and test on that");
    } else {
        app.add_option("--text", flags.data, "The file to learn from")->required();
        app.add_option("--steps", flags.steps)->check(CLI::Range(1, 1 << 30));
        app.add_option("--out", flags.out, "A folder for the model")->required();
    }
    app.add_option("--batch", flags.batch, "Examples in a step, over all ranks")->check(CLI::Range(1, 1 << 20));
    app.add_option("--rate", flags.rate, "The highest learning rate");
    app.add_option("--seed", flags.seed);
    app.add_flag("--bf16", flags.uses_bf16, "Mixed precision");
    app.add_option("--checkpoint", flags.checkpoint, "A file to save the run to, and to resume from if it exists");
    app.add_option("--checkpoint-every", flags.checkpoint_every, "In steps")->check(CLI::Range(1, 1 << 30));
    app.add_option("--curve", flags.curve, "An SVG file for the loss curve");
    app.add_option("--device", flags.device, "cuda[:N], webgpu[:N] or cpu; the best one by default");
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    const lanewise::Result<void> result = run(flags);
    if (!result) std::fprintf(stderr, "%s\n", result.error().message().c_str());
    return result ? 0 : 1;
}
