#include "course.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace nn = lanewise::nn;

namespace {

/// So that a mistyped path does not cost a whole run.
lanewise::Result<void> check_destination(const std::filesystem::path& path) {
    const std::filesystem::path named = path.has_filename() ? path : path.parent_path();
    const std::string folder = named.has_parent_path() ? named.parent_path() : ".";
    if (path.empty() || access(folder.c_str(), W_OK) == 0) return {};
    return std::unexpected(lanewise::Error(lanewise::ErrorKind::io, path.string() + ": cannot write in " + folder));
}

}  // namespace

nn::TrainerOptions options_for(const Flags& flags, std::uint32_t steps) {
    return {.schedule = {.decay = nn::Decay::cosine, .steps = steps, .warm_up_steps = steps / 20},
            .compile = {.precision = flags.uses_bf16 ? nn::Type::bf16 : nn::Type::f32}};
}

lanewise::Result<void> train(const nn::Graph& graph, const nn::Trainer& trainer, std::uint32_t steps,
                             const Flags& flags) {
    const bool leads = graph.ranks().rank() == 0;
    if (leads) LW_TRY(check_destination(flags.out));
    if (leads) LW_TRY(check_destination(flags.curve));
    const bool saves = !flags.checkpoint.empty();
    if (std::error_code unseen; saves && std::filesystem::exists(flags.checkpoint, unseen)) {
        LW_TRY(trainer.load(flags.checkpoint));
        if (leads) std::fprintf(stderr, "resuming after step %zu\n", trainer.losses().size());
    }
    nn::ProgressBar bar(steps);
    for (auto done = static_cast<std::uint32_t>(trainer.losses().size()); done < steps;) {
        const std::uint32_t stretch =
            std::min({steps / 100 + 1, steps - done, flags.checkpoint_every - done % flags.checkpoint_every});
        LW_TRY(trainer.run(stretch));
        done += stretch;
        if (saves && (done % flags.checkpoint_every == 0 || done == steps)) LW_TRY(trainer.save(flags.checkpoint));
        if (leads) bar.show(trainer.losses());
    }
    if (!leads || flags.curve.empty()) return {};
    return nn::save_loss_curve(trainer.losses(), flags.curve);
}
