#pragma once
// Tensors with automatic differentiation, and training.

#include <lanewise/nn/custom.hpp>
#include <lanewise/nn/graph.hpp>
#include <lanewise/nn/idx.hpp>
#include <lanewise/nn/layers.hpp>
#include <lanewise/nn/llama.hpp>
#include <lanewise/nn/operations.hpp>
#include <lanewise/nn/program.hpp>
#include <lanewise/nn/progress.hpp>
#include <lanewise/nn/trainer.hpp>
#include <lanewise/nn/weights.hpp>
