#include "runtime/webgpu/exit.hpp"

#include "runtime/host/system.hpp"

#include <cstdlib>
#include <mutex>
#include <vector>

namespace lanewise::webgpu {
namespace {

struct GuardedDevices {
    std::mutex mutex;
    std::vector<Gpu*> list;
    std::uint32_t owner = host::process_id();
};

GuardedDevices& guarded_devices() {
    static GuardedDevices& devices = *new GuardedDevices;
    return devices;
}

enum class Afterwards : std::uint8_t { stay_open, close };

void settle_devices(Afterwards afterwards) {
    GuardedDevices& devices = guarded_devices();
    // The child of a fork has none of the driver's threads.
    if (devices.owner != host::process_id()) return;
    const std::scoped_lock listing(devices.mutex);
    for (Gpu* gpu : devices.list) {
        Lock lock = gpu->context.lock();
        if (gpu->context.info().is_software) gpu->timeline.settle(lock);
        if (afterwards == Afterwards::close) gpu->context.lose("the process is exiting");
    }
}

/// Lavapipe's compiler makes statics as it goes, which are destroyed before any earlier handler runs.
/// The exiting thread's own objects go before them all.
struct MainThreadGuard {
    ~MainThreadGuard() { settle_devices(Afterwards::stay_open); }
};

}  // namespace

void guard_exit(Gpu& gpu) {
    GuardedDevices& devices = guarded_devices();
    const std::scoped_lock listing(devices.mutex);
    devices.list.push_back(&gpu);
    if (host::is_main_thread()) {
        thread_local const MainThreadGuard guard;
    }
    // Registered after the driver's own handlers, so it runs before them.
    std::atexit([] {
        settle_devices(Afterwards::close);
        abandon_objects();
    });
}

}  // namespace lanewise::webgpu
