// A 784-128-10 network learns MNIST. PyTorch loads its file into Sequential(Linear, ReLU, Linear).

#include "training/digits.hpp"

namespace lw = lanewise;
namespace nn = lw::nn;

nn::Tensor network(const nn::Tensor& pixels) {
    return nn::layer::linear("2", nn::relu(nn::layer::linear("0", pixels / 255, 128)), 10);
}

lw::Result<void> run(const Flags& flags) {
    const Mnist data = LW_TRY(load_mnist(flags));
    const auto& [images, labels] = data.training;

    const nn::Graph graph(LW_TRY(lw::dist::Communicator::open(flags.device)), flags.seed);
    const nn::Batch batch = nn::shuffled(graph.constant(images.values, images.shape),
                                         graph.constant(labels.values, labels.shape), flags.batch);
    const nn::Tensor loss = nn::cross_entropy(network(batch.examples), batch.labels);
    const auto trainer =
        LW_TRY(nn::Trainer::create(nn::backward(loss), nn::Adam{flags.rate}, options_for(flags, data.steps(flags))));
    LW_TRY(train(graph, trainer, data.steps(flags), flags));
    return report(graph, network, data.test, flags);
}

int main(int argc, char** argv) {
    return run_example(argc, argv, "Train a 784-128-10 network on MNIST", {.epochs = 3, .rate = 1e-2F}, run);
}
