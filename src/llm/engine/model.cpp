#include "llm/engine/model.hpp"

#include "llm/engine/kernels/attention.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

namespace lanewise::llm {
namespace {

/// The pass that the host waits for, and one behind it so that the device never idles.
constexpr std::size_t passes_in_flight = 2;

Result<HeadLayout> head_layout(const Checkpoint& checkpoint, std::uint32_t context, Schedule schedule) {
    const ModelConfig& config = checkpoint.config;
    if (config.head_size > max_head_size) {
        return failure(ErrorKind::unsupported, "the model's heads have {} elements, and the limit is {}",
                       config.head_size, max_head_size);
    }
    if (context == 0 || context > config.context) {
        return failure(ErrorKind::invalid_argument, "a context of {} tokens was asked for, and the model takes 1 to {}",
                       context, config.context);
    }
    // Weights kept in f32 ask for f32 throughout; and on the CPU, reading the cache is not what takes the time.
    const bool half_cache =
        schedule != Schedule::cpu && checkpoint.layers.front().key.weight.type != formats::ElementType::f32;
    return HeadLayout{config.heads, config.kv_heads, config.head_size, context, half_cache};
}

Result<void> check_room(const Device& device, std::size_t weight_bytes, const ModelConfig& config,
                        const HeadLayout& heads) {
    const auto mebibytes = [](double bytes) { return std::ceil(bytes / (1 << 20)); };
    const double cache_bytes = static_cast<double>(heads.cache_floats()) * sizeof(float) * config.layers;
    const auto available = static_cast<double>(LW_TRY(device.free_memory()));
    if (static_cast<double>(weight_bytes) + cache_bytes > available) {
        return failure(ErrorKind::out_of_memory,
                       "the model is too large for {}: it needs {:.0f} MiB for weights and {:.0f} MiB for a context of "
                       "{} tokens, and {:.0f} MiB are free; use a smaller weight type, fewer tokens or another device",
                       device.info().name, mebibytes(static_cast<double>(weight_bytes)), mebibytes(cache_bytes),
                       heads.context, mebibytes(available));
    }
    // Kernels index a layer's cache with 32 bits, and see it whole.
    const std::uint64_t element_bytes = heads.half_cache ? 2 : 4;
    const auto most_elements = std::min<std::uint64_t>(UINT32_MAX, device.info().max_view_bytes / element_bytes);
    if (heads.cache_elements() > most_elements) {
        return failure(ErrorKind::unsupported, "a context of {} tokens is too long: on {} this model's cache holds {}",
                       heads.context, device.info().name, most_elements / (heads.cache_elements() / heads.context));
    }
    return {};
}

}  // namespace

Result<Model> Model::load(const Device& device, const Checkpoint& checkpoint, const ModelOptions& options) {
    Model model(Launcher::for_device(device), checkpoint.config);
    Launcher& launcher = model.launcher_;
    launcher.schedule = options.schedule.value_or(launcher.schedule);
    launcher.stream = LW_TRY(device.create_stream());
    const HeadLayout heads = LW_TRY(head_layout(checkpoint, options.context, launcher.schedule));

    Arena arena(device.info().max_buffer_bytes);
    Packer packer(launcher.stream, arena, std::min(options.max_shard_bytes, device.info().max_view_bytes));
    LW_TRY(pack_weights(packer, checkpoint, heads.context));
    LW_TRY(check_room(device, arena.bytes(), checkpoint.config, heads));
    LW_TRY(arena.allocate(device));
    model.weights_ = LW_TRY(pack_weights(packer, checkpoint, heads.context));
    model.space_ = LW_TRY(Workspace::create(device, checkpoint.config, heads));
    model.returns_ = LW_TRY(device.create_stream());
    model.returned_ = LW_TRY(device.alloc_pinned<std::uint32_t>(passes_in_flight));
    LW_TRY(launcher.stream.wait());
    return model;
}

Result<void> Model::seek(std::size_t position, const Sampling& sampling) {
    const Progress progress{static_cast<std::uint32_t>(position), sampling.temperature,
                            static_cast<std::uint32_t>(sampling.seed), static_cast<std::uint32_t>(sampling.seed >> 32)};
    return launcher_.stream.write(space_.progress, std::span(&progress, 1));
}

Result<void> Model::queue_pass(std::size_t position, bool samples) {
    const PassKind kind{samples, launcher_.schedule != Schedule::cpu && position >= long_context};
    std::optional<Recording>& pass = passes_[2 * kind.samples + kind.long_context];
    if (!pass) {
        pass = LW_TRY(launcher_.stream.record([&] { return issue_pass(launcher_, config_, weights_, space_, kind); }));
    }
    return pass->replay();
}

Result<Event> Model::queue_token(std::size_t position) {
    LW_TRY(queue_pass(position, true));
    LW_TRY(returns_.wait_for(LW_TRY(launcher_.stream.mark())));
    LW_TRY(returns_.copy(LW_TRY(returned_.slice(position % passes_in_flight, 1)),
                         LW_TRY(space_.tokens.slice(position + 1, 1))));
    return returns_.mark();
}

Result<void> Model::append(std::span<const std::uint32_t> tokens) {
    if (tokens_.size() + tokens.size() > space_.heads.context) {
        return failure(ErrorKind::invalid_argument, "the text has {} tokens, and the context holds {}",
                       tokens_.size() + tokens.size(), space_.heads.context);
    }
    for (const std::uint32_t token : tokens) {
        if (token < config_.vocabulary) continue;
        return failure(ErrorKind::invalid_argument,
                       "token {} is beyond the model's vocabulary of {}; is the tokenizer this model's own?", token,
                       config_.vocabulary);
    }
    const std::size_t first = tokens_.empty() ? 0 : tokens_.size() - 1;
    LW_TRY(launcher_.stream.write(LW_TRY(space_.tokens.slice(tokens_.size(), tokens.size())), tokens));
    LW_TRY(seek(first, {}));
    for (std::size_t position = first; position + 1 < tokens_.size() + tokens.size(); ++position) {
        LW_TRY(queue_pass(position, false));
    }
    LW_TRY(launcher_.stream.wait());
    tokens_.insert(tokens_.end(), tokens.begin(), tokens.end());
    return {};
}

void Model::truncate(std::size_t length) { tokens_.resize(std::min(length, tokens_.size())); }

Result<void> Model::generate(std::uint32_t count, const Sampling& sampling,
                             const std::function<bool(std::uint32_t)>& on_token) {
    if (tokens_.empty()) return failure(ErrorKind::invalid_argument, "generation needs at least one token to follow");
    if (!std::isfinite(sampling.temperature) || sampling.temperature < 0) {
        return failure(ErrorKind::invalid_argument, "the temperature must be a finite number, 0 or more");
    }
    const std::size_t first = tokens_.size() - 1;
    const std::size_t end = std::min<std::size_t>(first + count, space_.heads.context);
    LW_TRY(seek(first, sampling));

    std::deque<Event> in_flight;
    std::size_t position = first;
    std::uint32_t token = 0;
    bool wanted = true;
    for (; position < end && wanted; ++position) {
        while (in_flight.size() < std::min(passes_in_flight, end - position)) {
            in_flight.push_back(LW_TRY(queue_token(position + in_flight.size())));
        }
        LW_TRY(in_flight.front().wait());
        in_flight.pop_front();
        token = returned_.span()[position % passes_in_flight];
        if (token == no_token) break;
        tokens_.push_back(token);
        wanted = on_token(token);
    }
    LW_TRY(launcher_.stream.wait());
    LW_TRY(returns_.wait());

    if (token == no_token) {
        return failure(ErrorKind::bad_data,
                       "the logits at position {} are not finite: the weights are corrupt, or their values overflow",
                       position);
    }
    if (wanted && end < first + count) {
        return failure(ErrorKind::invalid_argument,
                       "the context of {} tokens is full after {} of the {} new tokens; shorten the prompt or ask for "
                       "fewer",
                       space_.heads.context, end - first, count);
    }
    return {};
}

Result<std::vector<float>> Model::logits() {
    LW_TRY(generate(1, {}, [](std::uint32_t) { return true; }));
    tokens_.pop_back();
    return space_.logits.read();
}

}  // namespace lanewise::llm
