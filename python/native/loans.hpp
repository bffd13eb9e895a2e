#pragma once
// Keeps other libraries' CUDA tensors alive under launches. To ask the driver about each would cost more than the
// launch, so they are held in a batch, which goes back whole once it is closed and its work has ended.
// Everything here needs the GIL.

#include "native/arrays.hpp"
#include "native/dlpack.hpp"

namespace lanewise::python {

/// Takes over `tensor`, whose elements lie in that range. The storage is all of the device's addresses, from 0.
std::shared_ptr<Storage> hold_loan(const SharedQueue& queue, dlpack::Versioned* tensor, std::uintptr_t start,
                                   std::size_t bytes);
void close_loans();
void close_loans_if_full();

}  // namespace lanewise::python
