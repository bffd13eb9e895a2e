#pragma once
// Kernels written a block at a time. The same source runs on tensor cores where there are any.

#include <lanewise/tile/load_store.hpp>
#include <lanewise/tile/mma.hpp>
#include <lanewise/tile/pipeline.hpp>
#include <lanewise/tile/reduce.hpp>
#include <lanewise/tile/shared.hpp>
#include <lanewise/tile/source.hpp>
#include <lanewise/tile/tile.hpp>
#include <lanewise/tile/with_loader.hpp>
