// ten_steps FOLDER NETWORK OPTIMISER [bf16|nccl]: trains FOLDER/start.safetensors on the data in that file, and writes
// FOLDER/end.safetensors. Each step takes all the data, shuffled and shared among the ranks. reference.py does the
// same.

#include <lanewise/nn.hpp>

#include <cstdio>
#include <map>

namespace lw = lanewise;
namespace nn = lw::nn;
namespace layer = nn::layer;

namespace {

constexpr std::int64_t batch = 8;

nn::Tensor dense_loss(const nn::Tensor& data, const nn::Tensor& /*labels*/) {
    nn::Tensor x = layer::layer_norm("norm", gelu(layer::linear("first", slice(data, 1, 0, 40), 24)));
    x = tanh(x) * sigmoid(layer::linear("gate", x, 24)) + silu(x) / (exp(softmax(x)) + 1);
    const nn::Tensor pairs = reshape(x, {-1, 4, 6});
    x = max(matmul(pairs, transpose(pairs)), 1) + mean(log_softmax(pairs), -1);
    return mean_squared_error(x, slice(data, 1, 40, 4));
}

nn::Tensor convolutional_loss(const nn::Tensor& data, const nn::Tensor& labels) {
    nn::Tensor x = permute(reshape(data, {-1, 2, 8, 8}), {0, 2, 3, 1});
    x = max_pool(relu(layer::convolution("first", x, 8, 3, {.padding = {1, 1}})));
    x = average_pool(layer::convolution("second", x, 16, 2, {.padding = {1, 1}, .dilation = {2, 2}}));
    return cross_entropy(layer::linear("last", reshape(permute(x, {0, 3, 1, 2}), {-1, 64}), 50),
                         reshape(slice(labels, 1, 0, 1), {-1}));
}

nn::Tensor llama_loss(const nn::Tensor& /*data*/, const nn::Tensor& labels) {
    return cross_entropy(llama(slice(labels, 1, 0, 12), {50, 64, 96, 2, 4, 2, 12}), slice(labels, 1, 1, 12));
}

lw::Result<void> run(const std::filesystem::path& folder, const std::string& network, const std::string& optimiser,
                     const std::string& form) {
    const std::map<std::string, nn::Tensor (*)(const nn::Tensor&, const nn::Tensor&)> networks{
        {"dense", dense_loss}, {"convolutional", convolutional_loss}, {"llama", llama_loss}};
    const std::map<std::string, nn::Optimiser> optimisers{{"sgd", nn::Sgd{0.05F, 0.9F, 0.01F}},
                                                          {"adam", nn::Adam{0.01F, 0.8, 0.99, 1e-4F, 0.01F}},
                                                          {"adamw", nn::AdamW{0.01F, 0.9, 0.999, 1e-4F, 0.1F}}};
    const nn::Graph graph(LW_TRY(
        lw::dist::Communicator::open("", form == "nccl" ? lw::dist::Transport::nccl : lw::dist::Transport::automatic)));
    std::vector<std::uint32_t> labels(batch * 13);
    for (std::uint32_t i = 0; i < labels.size(); ++i) labels[i] = i * i % 47;
    const auto [data, tokens] =
        shuffled(detach(graph.parameter("data", {batch, 128})), graph.constant(labels, {batch, 13}), batch);
    const nn::Gradients gradients = backward(networks.at(network)(data, tokens));
    LW_TRY(load_weights(graph, folder / "start.safetensors"));
    const nn::TrainerOptions options{
        {nn::Decay::cosine, 10, 2, 0.1F}, 1, optimiser != "adamw", {form == "bf16" ? nn::Type::bf16 : nn::Type::f32}};
    const nn::Trainer trainer = LW_TRY(nn::Trainer::create(gradients, optimisers.at(optimiser), options));
    LW_TRY(trainer.run(10));
    return trainer.save(folder / "end.safetensors");
}

}  // namespace

int main(int argc, char** argv) {
    if (argc < 4) return 2;
    const lw::Result<void> result = run(argv[1], argv[2], argv[3], argc > 4 ? argv[4] : "");
    if (!result) std::fprintf(stderr, "%s\n", result.error().message().c_str());
    return result ? 0 : 1;
}
