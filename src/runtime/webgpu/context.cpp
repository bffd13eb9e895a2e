#include "runtime/webgpu/context.hpp"

#include "message/message.hpp"

#include <utility>

namespace lanewise::webgpu {

Result<void> Context::open() {
    device_ = LW_TRY(request_device(adapter, *this));
    queue_ = api().DeviceGetQueue(device_);
    return {};
}

Result<void> Context::usable() const {
    if (lost_.load(std::memory_order_acquire)) return std::unexpected(*loss_);
    return {};
}

std::unexpected<Error> Context::lose(std::string_view cause) {
    const std::scoped_lock lock(errors_mutex_);
    if (!loss_) {
        loss_.emplace(ErrorKind::device_lost,
                      text("{} is lost, and cannot be used again in this process: {}", info().name, cause));
        lost_.store(true, std::memory_order_release);
    }
    return std::unexpected(*loss_);
}

Result<void> Context::take_stray_error() {
    const std::scoped_lock lock(errors_mutex_);
    const std::optional<Error> stray = std::exchange(stray_, std::nullopt);
    if (stray) return std::unexpected(*stray);
    return {};
}

void Context::keep_stray_error(Error error) {
    const std::scoped_lock lock(errors_mutex_);
    if (!stray_) stray_ = std::move(error);
}

void Context::on_error(Error error) {
    if (error.kind() == ErrorKind::device_lost) {
        lose(error.message());
    } else {
        keep_stray_error(explained(error, text("{} refused a call through its native handles", info().name)));
    }
}

Result<void> Context::judge(std::optional<Error> caught) {
    if (caught && caught->kind() == ErrorKind::device_lost) return lose(caught->message());
    LW_TRY(usable());
    if (caught) return std::unexpected(std::move(*caught));
    return {};
}

Result<GpuBuffer> Context::make_buffer(BufferUsage usage, std::size_t bytes) {
    GpuBuffer buffer{.id = next_id(), .bytes = bytes};
    const WGPUBufferDescriptor descriptor{.usage = usage, .size = buffer.capacity()};
    const auto explain = [this, bytes](const Error& error) {
        const std::string_view state = error.kind() == ErrorKind::out_of_memory ? "is out of memory, and " : "";
        return explained(error, text("{} {}refused a buffer of {} bytes", info().name, state, bytes));
    };
    LW_TRY(checked_as(explain, [&] { buffer.handle.reset(api().DeviceCreateBuffer(device_, &descriptor)); }));
    return buffer;
}

Error explained(const Error& error, std::string_view subject) {
    if (error.kind() == ErrorKind::device_lost) return error;
    return {error.kind(), text("{}: {}", subject, error.message())};
}

}  // namespace lanewise::webgpu
