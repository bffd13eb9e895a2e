#include "llm/engine/capacity.hpp"

#include "llm/engine/kernels/tensor/narrowing.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <cmath>

namespace lanewise::llm {
namespace {

/// A default leaves the rest of the memory that the weights do not take to others.
constexpr double usual_share_of_memory = 0.5;
constexpr std::uint64_t usual_cpu_pages = 8192 / page_cells, usual_gpu_pages = 65'536 / page_cells;
constexpr std::uint32_t usual_batch = 192, usual_tensor_batch = 512;

Result<void> check_options(const ModelConfig& config, const EngineOptions& options) {
    if (config.head_size > max_head_size) {
        return failure(ErrorKind::unsupported, "the model's heads have {} elements, and the limit is {}",
                       config.head_size, max_head_size);
    }
    if (config.active_experts > max_active_experts) {
        return failure(ErrorKind::unsupported, "the model uses {} experts for a token, and the limit is {}",
                       config.active_experts, max_active_experts);
    }
    if (options.context > config.context) {
        return failure(ErrorKind::invalid_argument, "a context of {} tokens was asked for, and the model takes 1 to {}",
                       options.context, config.context);
    }
    if (options.texts == 0 || options.texts > max_texts) {
        return failure(ErrorKind::invalid_argument, "{} texts at once were asked for, and the engine takes 1 to {}",
                       options.texts, max_texts);
    }
    if (options.cache_positions != 0 && options.cache_positions < options.context) {
        return failure(ErrorKind::invalid_argument, "a cache of {} tokens cannot hold a context of {}",
                       options.cache_positions, options.context);
    }
    return {};
}

/// Weights kept in f32 ask for f32 throughout; and on the CPU, reading the cache is not what takes the time.
CacheFormat usual_format(const Checkpoint& checkpoint, Schedule schedule) {
    const bool is_f32 = checkpoint.layers.front().key.weight.type == formats::ElementType::f32;
    return schedule == Schedule::cpu || is_f32 ? CacheFormat::f32 : CacheFormat::f16;
}

/// Weights or a cache in f32 ask for more precision than tensor cores have. Experts never run on them.
bool suits_tensor_cores(const DeviceWeights& weights, const HeadLayout& heads) {
    const auto suits = [](const Linear& linear) {
        return linear.matrix.expert_rows != 0 ||
               (linear.matrix.type != formats::ElementType::f32 && tensor::can_narrow(linear.matrix.columns));
    };
    return heads.format != CacheFormat::f32 && tensor::longest_run(heads) != 0 && suits({weights.output}) &&
           std::ranges::all_of(weights.layers, [&](const DeviceLayer& layer) {
               return std::ranges::all_of(layer.heads, suits) && suits(layer.attention_output) && suits(layer.hidden) &&
                      suits(layer.down);
           });
}

}  // namespace

Result<Plan> plan_capacity(const Device& device, Schedule schedule, const Checkpoint& checkpoint,
                           const DeviceWeights& weights, std::size_t weight_bytes, const EngineOptions& options) {
    const ModelConfig& config = checkpoint.config;
    LW_TRY(check_options(config, options));
    HeadLayout heads{config.heads, config.kv_heads, config.head_size, 0,
                     options.cache_format.value_or(usual_format(checkpoint, schedule))};

    // Kernels index a buffer with 32 bits, and see it whole.
    const auto view_floats = std::min<std::uint64_t>(UINT32_MAX, device.info().max_view_bytes / sizeof(float));
    const std::uint64_t most_pages = view_floats / heads.cell_floats() / page_cells;
    const auto available = static_cast<double>(LW_TRY(device.free_memory()));
    const double spare = std::max(available - static_cast<double>(weight_bytes), 0.0);
    const double page_bytes = static_cast<double>(heads.cell_floats()) * page_cells * sizeof(float) * config.layers;
    const std::uint64_t usual_pages = std::max<std::uint64_t>(
        std::min(static_cast<std::uint64_t>(spare * usual_share_of_memory / page_bytes), most_pages), 1);

    std::uint64_t context = options.context;
    if (context == 0) {
        context = std::min<std::uint64_t>(
            {config.context, usual_context,
             options.cache_positions != 0 ? options.cache_positions : usual_pages * page_cells});
    }
    const std::uint64_t text_pages = divide_up(context, page_cells);
    const std::uint64_t pages =
        options.cache_positions != 0
            ? divide_up<std::uint64_t>(options.cache_positions, page_cells)
            : std::max(text_pages, std::min({usual_pages, text_pages * options.texts,
                                             device.info().is_software ? usual_cpu_pages : usual_gpu_pages}));

    if (const double cache_bytes = page_bytes * static_cast<double>(pages); cache_bytes > spare) {
        const auto mebibytes = [](double bytes) { return std::ceil(bytes / (1 << 20)); };
        return failure(ErrorKind::out_of_memory,
                       "the model is too large for {}: it needs {:.0f} MiB for weights and {:.0f} MiB for a context of "
                       "{} tokens, and {:.0f} MiB are free; use a smaller weight type, fewer tokens or another device",
                       device.info().name, mebibytes(static_cast<double>(weight_bytes)), mebibytes(cache_bytes),
                       std::max<std::uint64_t>(context, options.cache_positions), mebibytes(available));
    }
    if (pages > most_pages) {
        return failure(ErrorKind::unsupported, "a context of {} tokens is too long: on {} this model's cache holds {}",
                       std::max<std::uint64_t>(context, options.cache_positions), device.info().name,
                       most_pages * page_cells);
    }

    const auto up_to = [](std::uint64_t wanted, std::uint64_t most) {
        return static_cast<std::uint32_t>(std::max<std::uint64_t>(std::min(wanted, most), 1));
    };
    Capacity capacity{static_cast<std::uint32_t>(context), options.texts, static_cast<std::uint32_t>(pages)};
    capacity.has_tensor_cores = Launcher::for_device(device).is_hopper && suits_tensor_cores(weights, heads);
    const std::uint32_t usual = capacity.has_tensor_cores ? usual_tensor_batch : usual_batch;
    capacity.batch = up_to(std::min<std::uint64_t>(options.batch != 0 ? options.batch : usual, context * options.texts),
                           view_floats / Workspace::widest_token(config));
    capacity.outputs = up_to(options.scores_every_token ? capacity.batch : std::min(options.texts, capacity.batch),
                             view_floats / config.vocabulary);
    heads.cells = capacity.pages * page_cells;
    return Plan{capacity, heads};
}

}  // namespace lanewise::llm
