#include "runtime/device_state.hpp"

#include "message/message.hpp"
#include "runtime/stream_state.hpp"

#include <utility>

namespace lanewise::detail {

DeviceState::DeviceState(std::unique_ptr<Backend> backend, std::unique_ptr<Queue> default_queue)
    : backend_(std::move(backend)),
      profiler_(profile::Profiler::start(*backend_, *default_queue)),
      kernels_(*backend_),
      default_stream_(make_counted<StreamState>(*this, std::move(default_queue))) {}

void DeviceState::lose(const Error& error) {
    const std::scoped_lock lock(loss_mutex_);
    if (loss_) return;
    loss_ = error;
    lost_.store(true, std::memory_order_release);
}

Result<Shared<StreamState>> DeviceState::create_stream() {
    LW_TRY(usable());
    return make_counted<StreamState>(*this, LW_TRY(watch(backend_->create_queue())));
}

std::unexpected<Error> DeviceState::not_owned(Region region, std::string_view subject) const {
    if (region.allocation == nullptr) return empty_buffer(subject);
    return failure(ErrorKind::invalid_argument, "{} belongs to {}, not to {}; read it there and upload it here",
                   subject, region.allocation->device.info().name, info().name);
}

std::unexpected<Error> empty_buffer(std::string_view subject) {
    return failure(ErrorKind::invalid_argument, "{} was moved from, or never allocated", subject);
}

}  // namespace lanewise::detail

namespace lanewise {

Result<Device> Device::open(std::string_view name) {
    detail::DeviceState* state = LW_TRY(detail::open_device(name));
    LW_TRY(state->usable());
    return Device(*state);
}

const DeviceInfo& Device::info() const { return state_->info(); }

Result<std::size_t> Device::free_memory() const {
    LW_TRY(state_->usable());
    state_->pool().clear();
    state_->dropped().sweep();
    return state_->watch(state_->backend().free_memory());
}

Result<void> Device::trim() const {
    LW_TRY(state_->usable());
    state_->trim();
    return state_->usable();
}

Result<detail::OwnedRegion> Device::allocate(detail::Place place, std::size_t count, std::size_t element_bytes,
                                             const void* contents) const {
    const std::size_t bytes = LW_TRY(detail::bytes_of(count, element_bytes));
    const detail::Shared<detail::Allocation> allocation = LW_TRY(state_->allocate(place, bytes, contents));
    return detail::OwnedRegion({allocation.get(), 0, bytes});
}

detail::StreamState& Device::default_stream() const { return state_->default_stream(); }

Result<void> Device::wait() const { return default_stream().wait(); }

detail::AwaitableWait Device::wait_async() const { return stream().wait_async(); }

Stream Device::stream() const { return Stream(detail::Shared(&default_stream())); }

Result<Stream> Device::create_stream() const { return Stream(LW_TRY(state_->create_stream())); }

}  // namespace lanewise
