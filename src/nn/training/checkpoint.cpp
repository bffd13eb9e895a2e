// A checkpoint is a weights file with more tensors and some metadata. docs/training.md has the format.

#include "formats/json_text.hpp"
#include "message/message.hpp"
#include "nn/files/stored_arrays.hpp"
#include "nn/training/state.hpp"

namespace lanewise::nn {
namespace {

using namespace detail;

constexpr const char* version_key = "lanewise.checkpoint";
constexpr const char* version = "1";
constexpr const char* losses_name = "lanewise:losses";

Result<NamedArrays> arrays_of(const TrainerState& state) {
    NamedArrays arrays = parameters_of(*state.graph);
    for (std::size_t i = 0; i < state.trained.size(); ++i) {
        const Shape& shape = state.graph->values[state.graph->parameters.at(state.names[i])].array.shape;
        for (const auto& [kind, moment] :
             {std::pair("first", state.trained[i].first_moment), std::pair("second", state.trained[i].second_moment)}) {
            if (moment.size() != 0)
                arrays.push_back({text("lanewise:{}_moment:{}", kind, state.names[i]), shape, moment});
        }
    }
    return arrays;
}

formats::Metadata settings_of(const TrainerState& state) {
    return {{"optimiser", state.rule.is_adam ? "adam" : "sgd"}, {"seed", text("{}", state.graph->seed)}};
}

}  // namespace

Result<void> Trainer::save(const std::filesystem::path& file) const {
    if (state_->graph->ranks.rank() != 0) return {};
    NamedArrays arrays = LW_TRY(arrays_of(*state_));
    arrays.push_back(
        {losses_name, {std::ssize(state_->losses)}, LW_TRY(state_->graph->stream().upload(state_->losses))});
    formats::Metadata metadata = settings_of(*state_);
    metadata[version_key] = version;
    return save_arrays(arrays, metadata, file);
}

Result<void> Trainer::load(const std::filesystem::path& file) const {
    formats::Safetensors stored = LW_TRY(formats::open_safetensors(file));
    const std::string found = formats::printable(stored.metadata[version_key]);
    if (found.empty())
        return failure(ErrorKind::bad_data, "{}: is no checkpoint; load_weights reads plain weights", file.string());
    if (found != version) {
        return failure(ErrorKind::unsupported, "{}: is a checkpoint of version {}, and this release reads {}",
                       file.string(), found, version);
    }
    for (const auto& [key, own] : settings_of(*state_)) {
        if (stored.metadata[key] == own) continue;
        return failure(ErrorKind::invalid_argument, "{}: its {} is '{}', and this run's is '{}'", file.string(), key,
                       formats::printable(stored.metadata[key]), own);
    }
    std::vector<float> losses = LW_TRY(stored_floats(stored, losses_name, nullptr));
    if (losses.size() >= UINT32_MAX)
        return failure(ErrorKind::bad_data, "{}: it has 2^32 steps or more", file.string());
    const Stream stream = state_->graph->stream();
    LW_TRY(load_arrays(stream, LW_TRY(arrays_of(*state_)), stored));
    state_->losses = std::move(losses);
    return stream.write(state_->step.step, std::array{static_cast<std::uint32_t>(state_->losses.size())});
}

}  // namespace lanewise::nn
