#pragma once

#include "runtime/cuda/raw/code.hpp"

#include <span>

namespace lanewise::cuda {

/// Checks their number and sizes, and their kinds where the entry declares any. `name` is the kernel's, for people.
Result<void> check_arguments(const Entry& entry, std::string_view name,
                             std::span<const detail::CudaArgument> arguments);

}  // namespace lanewise::cuda
