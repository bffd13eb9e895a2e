#pragma once
// One kernel's PTX, compiled by the driver.

#include "runtime/backend.hpp"
#include "runtime/cuda/context.hpp"

#include <cstdint>
#include <memory>

namespace lanewise::cuda {

/// Every program on a `cuda` device is one of these.
class Launchable : public detail::Program {
public:
    /// With `may_overlap`, a kernel that waits for the previous launch itself may start before that has ended.
    virtual Result<void> issue(const Context& context, StreamHandle stream, const detail::KernelCall& call,
                               bool may_overlap) const = 0;
};

inline Result<void> issue(const Context& context, StreamHandle stream, const detail::KernelCall& call,
                          bool may_overlap) {
    return static_cast<const Launchable&>(*call.program).issue(context, stream, call, may_overlap);
}

/// Has the driver load PTX that ends in a zero, or a cubin. `ptx_version` is times ten, and 0 for a cubin.
/// In an error, `subject` names the code, and `other_remedy` completes "update the driver, or use ...".
Result<OwnedModule> load_module(Context& context, const void* code, std::uint32_t ptx_version, std::string_view subject,
                                std::string_view other_remedy);

Result<std::unique_ptr<detail::Program>> load_program(Context& context, const detail::KernelInfo& kernel,
                                                      const detail::KernelImage& image, std::uint32_t group_size,
                                                      const DeviceInfo& device);

/// The first CUDA release whose driver reads that PTX: 12040 for 84.
int release_for_ptx(std::uint32_t ptx_version);

}  // namespace lanewise::cuda
