#pragma once
// The command line of the examples that train.

#include <lanewise/result.hpp>

#include <cstdint>
#include <functional>
#include <string>

struct Flags {
    std::string data;  ///< A folder of MNIST's files, or a text file.
    std::string mirror = "https://ossci-datasets.s3.amazonaws.com/mnist";
    std::string out;
    std::string checkpoint;
    std::string curve;
    std::string device;
    std::uint32_t epochs = 0;  ///< An example has either epochs, on MNIST,
    std::uint32_t steps = 0;   ///< or steps, on a text.
    std::uint32_t batch = 100;
    std::uint32_t checkpoint_every = 100;
    std::uint64_t seed = 1;
    float rate = 1e-3F;
    bool validates = false;
    bool uses_bf16 = false;
};

/// A `main`: `flags` has the defaults. The status is 1 for an error, and 2 for bad usage.
int run_example(int argc, char** argv, const char* summary, Flags flags,
                const std::function<lanewise::Result<void>(const Flags&)>& run);
