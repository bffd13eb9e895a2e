// A convolutional network learns MNIST. In PyTorch it is
//
//     Sequential(Conv2d(1, 16, 5), ReLU(), MaxPool2d(2), Conv2d(16, 32, 5), ReLU(), MaxPool2d(2), Flatten(),
//                Linear(512, 128), ReLU(), Dropout(0.25), Linear(128, 10))

#include "training/digits.hpp"

namespace lw = lanewise;
namespace nn = lw::nn;

nn::Tensor network(const nn::Tensor& pixels) {
    nn::Tensor x = nn::reshape(pixels / 255, {-1, 28, 28, 1});
    // ReLU and the maximum commute, and in this order ReLU has a quarter of the elements.
    x = nn::relu(nn::max_pool(nn::layer::convolution("0", x, 16, 5)));
    x = nn::relu(nn::max_pool(nn::layer::convolution("3", x, 32, 5)));
    x = nn::reshape(nn::permute(x, {0, 3, 1, 2}), {-1, 512});
    return nn::layer::linear("10", nn::dropout(nn::relu(nn::layer::linear("7", x, 128)), 0.25F), 10);
}

lw::Result<void> run(const Flags& flags) {
    const Mnist data = LW_TRY(load_mnist(flags));
    const auto& [images, labels] = data.training;

    const nn::Graph graph(LW_TRY(lw::dist::Communicator::open(flags.device)), flags.seed);
    const nn::Batch batch = nn::shuffled(graph.constant(images.values, images.shape),
                                         graph.constant(labels.values, labels.shape), flags.batch);
    const nn::Tensor loss = nn::cross_entropy(network(batch.examples), batch.labels);
    const auto trainer =
        LW_TRY(nn::Trainer::create(nn::backward(loss), nn::AdamW{flags.rate}, options_for(flags, data.steps(flags))));
    LW_TRY(train(graph, trainer, data.steps(flags), flags));
    return report(graph, network, data.test, flags);
}

int main(int argc, char** argv) {
    return run_example(argc, argv, "Train a convolutional network on MNIST", {.epochs = 4, .rate = 4e-3F}, run);
}
