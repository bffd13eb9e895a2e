#pragma once
// Hopper's instructions, one by one. They are unchecked; guard them with `target::has`, or `target::only`.

#include <lanewise/sm90/barrier.hpp>
#include <lanewise/sm90/cluster.hpp>
#include <lanewise/sm90/tensor_copy.hpp>
#include <lanewise/sm90/wgmma.hpp>
