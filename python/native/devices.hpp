#pragma once

#include <lanewise/lanewise.hpp>

#include "native/binding.hpp"

#include <memory>

namespace lanewise::python {

/// Python's Stream. Each is known by its address.
struct Queue {
    Device device;
    Stream stream;
};
using SharedQueue = std::shared_ptr<Queue>;

inline bool is_same(const Device& a, const Device& b) { return &a.info() == &b.info(); }
inline bool is_host(const Device& device) {
    return device.info().kind == DeviceKind::cpu || device.info().kind == DeviceKind::check;
}

const SharedQueue& default_queue(const Device& device);
/// The device's innermost that this thread has entered, or else its default.
const SharedQueue& current_queue(const Device& device);
/// Null unless Python still holds it.
SharedQueue adopted_queue(int ordinal, std::uintptr_t handle);
/// That of the innermost stream that this thread has entered, or else the best.
Device current_device();

/// These release the GIL, answer Ctrl-C, and raise the stream's fault.
void wait(const Event& event);
void wait(const Queue& queue);

/// The runtime lets go of another library's objects on any thread, where Python must not run. It calls what this
/// returns, and `release` then waits for the next `release_borrowed`.
std::function<void()> deferred(std::function<void()> release);
void release_borrowed();

}  // namespace lanewise::python
