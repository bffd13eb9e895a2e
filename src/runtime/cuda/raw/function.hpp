#pragma once

#include "runtime/cuda/program.hpp"
#include "runtime/cuda/raw/code.hpp"

#include <atomic>
#include <memory>
#include <mutex>

namespace lanewise::detail {

/// One entry of a loaded module. Its calls' arguments are a cuda::Shape, and then each parameter at its offset.
class CudaFunction final : public cuda::Launchable {
public:
    static Result<std::unique_ptr<CudaFunction>> find(cuda::Context& context, cuda::ModuleHandle module,
                                                      const cuda::Entry& entry);

    /// Checks a launch, and queues or records it. `module` is the allocation that owns this.
    Result<void> submit(StreamState& stream, Allocation& module, const cuda::Shape& shape,
                        std::span<const CudaArgument> arguments) const;

    Result<void> issue(const cuda::Context& context, cuda::StreamHandle stream, const KernelCall& call,
                       bool may_overlap) const override;

private:
    CudaFunction(cuda::Context& context, const cuda::Entry& entry);

    Result<void> check_shape(const cuda::Shape& shape) const;
    Result<void> allow_shared_memory(const DeviceInfo& device, std::size_t bytes) const;
    Result<std::uint64_t> address_for(const DeviceState& device, std::size_t position, Region buffer) const;

    cuda::Context& context_;
    const cuda::Entry& entry_;
    const std::string name_;
    std::vector<std::size_t> offsets_;
    std::size_t argument_bytes_ = sizeof(cuda::Shape);

    cuda::FunctionHandle handle_ = nullptr;
    std::uint32_t most_threads_ = 0;
    std::size_t static_shared_bytes_ = 0;
    mutable std::mutex allowing_;
    mutable std::atomic<std::size_t> allowed_shared_bytes_ = 0;  ///< Of dynamic shared memory. It only grows.
};

}  // namespace lanewise::detail
