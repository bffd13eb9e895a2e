// `lanewise bench train`: whole training steps, beside PyTorch's. bench/train_peers.py has the same work and method.

#include "cli/command.hpp"
#include "cli/peer_script.hpp"
#include "cli/stopwatch.hpp"
#include "message/message.hpp"

#include <lanewise/nn.hpp>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <random>

namespace lanewise::cli {
namespace {

constexpr std::size_t timed_runs = 5;

struct Settings {
    std::string model;
    std::string device;
    std::string peer;
    bool small = false;
};

template <class T>
nn::Tensor random_constant(const nn::Graph& graph, const nn::Shape& shape, std::uint32_t bound) {
    std::int64_t count = 1;
    for (const std::int64_t size : shape) count *= size;
    std::vector<T> values(count);
    std::ranges::generate(values, [random = std::minstd_rand(count), bound]() mutable { return random() % bound; });
    return graph.constant(values, shape);
}

Result<nn::Trainer> mnist_trainer(const nn::Graph& graph, std::int64_t examples) {
    const nn::Batch batch = nn::shuffled(random_constant<std::uint8_t>(graph, {examples, 784}, 256),
                                         random_constant<std::uint8_t>(graph, {examples}, 10), 100);
    const nn::Tensor logits = nn::layer::linear("2", nn::relu(nn::layer::linear("0", batch.examples / 255, 128)), 10);
    return nn::Trainer::create(nn::backward(nn::cross_entropy(logits, batch.labels)), nn::Adam{});
}

Result<nn::Trainer> llama_trainer(const nn::Graph& graph, const nn::LlamaShape& shape, std::int64_t batch) {
    const nn::Tensor tokens = random_constant<std::uint32_t>(graph, {batch, shape.context + 1}, shape.vocabulary);
    const nn::Tensor logits = nn::llama(nn::slice(tokens, 1, 0, shape.context), shape);
    const nn::Tensor loss = nn::cross_entropy(logits, nn::slice(tokens, 1, 1, shape.context));
    return nn::Trainer::create(nn::backward(loss), nn::AdamW{3e-4F},
                               {.max_gradient_norm = 1, .compile = {.precision = nn::Type::bf16}});
}

Result<void> measure(const Settings& settings) {
    const Device device = LW_TRY(Device::open(settings.device));
    const DeviceInfo& info = device.info();
    PeerFigures peers;
    if (!settings.peer.empty()) {
        peers = LW_TRY(run_peer_script(
            settings.peer, info, info.is_software ? Arguments{"--cpu", settings.model} : Arguments{settings.model}));
    }

    const bool is_mnist = settings.model == "mnist";
    const std::uint32_t steps = settings.small ? 1 : is_mnist ? 600 : 4;
    const std::size_t free_before = LW_TRY(device.free_memory());
    const nn::Graph graph(device);
    const nn::Trainer trainer =
        LW_TRY(is_mnist         ? mnist_trainer(graph, 100 * steps)
               : settings.small ? llama_trainer(graph, {64, 16, 32, 1, 2, 2, 8}, 2)
                                : llama_trainer(graph, {32'000, 768, 2048, 12, 12, 12, 1024}, 16));
    LW_TRY(trainer.run(steps));
    std::vector<double> times;
    while (times.size() < timed_runs) {
        const Stopwatch stopwatch;
        LW_TRY(trainer.run(steps));
        times.push_back(stopwatch.seconds() / (is_mnist ? 1 : steps));
    }
    std::ranges::sort(times);
    const double seconds = times[timed_runs / 2];
    const double bytes = static_cast<double>(free_before) - static_cast<double>(LW_TRY(device.free_memory()));

    std::puts(text("{} on {} ({}): {:.2f} ms {}, loss from {:.3f} to {:.3f}", settings.model, info.name, info.model,
                   seconds * 1e3, is_mnist ? "an epoch" : "a step", trainer.losses().front(), trainer.losses().back())
                  .c_str());
    if (!is_mnist && !info.is_software) std::puts(text("device memory: {:.2f} GB", bytes / 1e9).c_str());
    for (const auto& [name, figure] : peers) {
        std::puts((name.ends_with("-bytes")
                       ? text("PyTorch, {}: {:.2f} GB", name, figure / 1e9)
                       : text("PyTorch, {}: {:.2f} ms, ratio {:.2f}", name, figure * 1e3, figure / seconds))
                      .c_str());
    }
    return {};
}

}  // namespace

Command bench_train_command() {
    const auto settings = std::make_shared<Settings>();
    return {
        .name = "bench train",
        .help = "Measure training, beside PyTorch",
        .options =
            {
                {.names = "MODEL",
                 .help = "An epoch of a 784-128-10 network, or a bf16 step of a Llama of 110M parameters",
                 .value = &settings->model,
                 .required = true,
                 .choices = {"mnist", "llama"}},
                {.names = "--device",
                 .help = "cuda[:N], webgpu[:N] or cpu; the best one by default",
                 .value = &settings->device},
                {.names = "--peer",
                 .help = "The path of bench/train_peers.py, which needs PyTorch",
                 .value = &settings->peer},
                {.names = "--small", .help = "A tiny size, for tests", .value = &settings->small},
            },
        .run = [settings] { return measure(*settings); },
    };
}

}  // namespace lanewise::cli
