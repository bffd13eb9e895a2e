// Checks a launch, completes its argument block, and queues or records it.

#include <lanewise/detail/launch.hpp>

#include "runtime/hidden_arguments.hpp"
#include "runtime/launch_checks.hpp"
#include "runtime/stream_state.hpp"

#include <cstring>

namespace lanewise::detail {
namespace {

KernelCall complete(const Launch& launch, const LoadedKernel& kernel, std::uint64_t fault_address) {
    const LaunchHeader header{fault_address, kernel.tag, static_cast<std::uint32_t>(launch.count)};
    std::memcpy(launch.arguments, &header, sizeof header);
    for (const ViewBinding& view : std::span(launch.views, launch.view_count)) {
        const ViewSlot slot{start_of(view.region).address(), view.count};
        std::memcpy(launch.arguments + view.slot, &slot, sizeof slot);
    }
    return {kernel.program.get(),
            header.count,
            {launch.arguments, launch.argument_bytes},
            {launch.views, launch.view_count}};
}

}  // namespace

Result<void> submit(StreamState& stream, const Launch& launch) {
    DeviceState& device = stream.device;
    LW_TRY(device.usable());
    LW_TRY(check_launch(device, launch));
    const LoadedKernel* kernel = LW_TRY(device.watch(device.kernels().find(*launch.kernel, launch.group_size)));
    if (launch.count == 0) return {};

    const KernelCall call = complete(launch, *kernel, stream.fault_address);
    if (kernel->image->hidden == nullptr && launch.shared_bytes == 0) return stream.launch(call);
    return launch_with_hidden_arguments(stream, launch, *kernel, call);
}

}  // namespace lanewise::detail
