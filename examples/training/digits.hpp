#pragma once
// MNIST, by Yann LeCun, Corinna Cortes and Christopher Burges.

#include "course.hpp"

struct Digits {
    lanewise::nn::Idx images;  ///< {count, 784}
    lanewise::nn::Idx labels;
};

struct Mnist {
    Digits training;
    Digits test;  ///< With --validate, a part of the training files.

    [[nodiscard]] std::uint32_t steps(const Flags& flags) const {
        return flags.epochs * (training.labels.values.size() / flags.batch);
    }
};

lanewise::Result<Mnist> load_mnist(const Flags& flags);

/// From a batch of `u8` images to their logits.
using Network = lanewise::nn::Tensor (*)(const lanewise::nn::Tensor&);

/// Prints the accuracy, and saves the weights.
lanewise::Result<void> report(const lanewise::nn::Graph& graph, Network network, const Digits& test,
                              const Flags& flags);
