#pragma once
// Finds the NVIDIA driver at run time.

#include <lanewise/result.hpp>

#include "runtime/cuda/api.hpp"

#include <string>

namespace lanewise::cuda {

/// Binds and initialises libcuda.so.1 at the first call. It stays loaded until the process ends.
const Result<Api>& driver();

/// For tests: `driver()` gives `api` from now on. Call it before any other thread uses the runtime.
void replace_driver(const Api& api);

/// Binds and initialises the driver whose symbols `find(library, name)` gives.
Result<Api> bind_driver(void* (*find)(void* library, const char* name), void* library);

/// The newest CUDA release that the driver serves: 12040 for 12.4.
int driver_version(const Api& api);
/// "12.4".
std::string release_name(int version);
/// "CUDA_ERROR_OUT_OF_MEMORY (out of memory)".
std::string describe(const Api& api, Status status);

}  // namespace lanewise::cuda
