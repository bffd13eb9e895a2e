#include "gfx/webgpu/states.hpp"

#include "message/message.hpp"
#include "runtime/webgpu/wgsl_kernel.hpp"

namespace lanewise::gfx {

std::unexpected<Error> empty_handle(std::string_view subject) {
    return failure(ErrorKind::invalid_argument, "{} is empty: it was never made, or was moved from", subject);
}

std::unexpected<Error> on_another_device(std::string_view subject, const detail::DeviceState& found,
                                         const detail::DeviceState& wanted) {
    return failure(ErrorKind::invalid_argument, "{} is on {}, not on {}", subject, found.info().name,
                   wanted.info().name);
}

Result<void> create_on(detail::DeviceState& device, std::string_view subject,
                       const std::function<void(webgpu::Context&)>& calls) {
    webgpu::Context& context = LW_TRY(detail::gpu_for(device, subject))->context;
    const webgpu::Lock lock = context.lock();
    return device.watch(context.checked([&] { calls(context); })).transform_error([&](const Error& error) {
        return webgpu::explained(error, subject);
    });
}

}  // namespace lanewise::gfx
