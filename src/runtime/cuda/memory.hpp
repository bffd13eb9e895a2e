#pragma once
// Plain device memory and pinned host memory. The pool lies above the back end.

#include "runtime/backend.hpp"
#include "runtime/cuda/context.hpp"

#include <cstddef>
#include <memory>

namespace lanewise::cuda {

/// Not initialised.
Result<std::unique_ptr<detail::Memory>> allocate_on_device(Context& context, std::size_t bytes);
Result<std::unique_ptr<detail::Memory>> allocate_pinned(Context& context, std::size_t bytes);

Result<void> issue(const Context& context, StreamHandle stream, const detail::Copy& copy);

}  // namespace lanewise::cuda
