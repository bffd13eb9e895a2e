#pragma once
// One kernel's PTX, compiled by the driver.

#include "runtime/backend.hpp"
#include "runtime/cuda/context.hpp"

#include <cstdint>
#include <memory>

namespace lanewise::cuda {

/// `shared_limit` is the most shared memory that the device gives a group, in bytes.
Result<std::unique_ptr<detail::Program>> load_program(Context& context, const detail::KernelInfo& kernel,
                                                      const detail::KernelImage& image, std::uint32_t group_size,
                                                      std::uint32_t shared_limit);

/// With `may_overlap`, a kernel that waits for the previous launch itself is allowed to start before that has ended.
Result<void> issue(const Context& context, StreamHandle stream, const detail::KernelCall& call, bool may_overlap);

/// The first CUDA release whose driver reads that PTX: 12040 for 84.
int release_for_ptx(std::uint32_t ptx_version);

}  // namespace lanewise::cuda
