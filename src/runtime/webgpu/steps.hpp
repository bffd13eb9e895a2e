#pragma once
// Commands as WebGPU can do them. Everything here needs the context's lock.

#include "runtime/webgpu/gpu.hpp"

#include <variant>
#include <vector>

namespace lanewise::webgpu {

struct Upload {
    Position to;
    std::span<const std::byte> from;
};

struct Download {
    std::span<std::byte> to;
    Position from;
};

using Step = std::variant<Invocation, Dispatch, WordCopy, Upload, Download>;

/// Appends the steps of `command`.
Result<void> plan_steps(const Gpu& gpu, const detail::Command& command, std::vector<Step>& steps);
/// Turns each Invocation into a Dispatch, with its uniforms in a new buffer that the bind groups keep alive.
Result<void> bind_steps(Gpu& gpu, std::vector<Step>& steps, const FaultWord& fault);

/// Encodes steps for one stream. A long transfer lets other threads have the lock between its pieces.
class StepEncoder {
public:
    StepEncoder(Gpu& gpu, Lock& lock, const std::shared_ptr<FaultWord>& fault)
        : gpu_(gpu), timeline_(gpu.timeline), lock_(lock), fault_(fault) {}

    Result<void> operator()(const Invocation& invocation);
    Result<void> operator()(const Dispatch& dispatch);
    Result<void> operator()(const WordCopy& copy);
    Result<void> operator()(const Upload& upload);
    Result<void> operator()(const Download& download);

private:
    Result<void> upload_staged(Position to, std::span<const std::byte> bytes);

    Gpu& gpu_;
    Timeline& timeline_;
    Lock& lock_;
    const std::shared_ptr<FaultWord>& fault_;
};

}  // namespace lanewise::webgpu
