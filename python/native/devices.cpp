#include "native/devices.hpp"

#include <lanewise/raw/cuda.hpp>

#include "native/loans.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <ranges>

namespace lanewise::python {
namespace {

thread_local std::vector<SharedQueue> entered;

std::map<std::pair<int, std::uintptr_t>, std::weak_ptr<Queue>> adopted;

struct Releases {
    std::mutex mutex;
    std::vector<std::function<void()>> due;
    std::atomic<bool> has_any = false;
};
// Never destroyed, since the runtime's threads may outlive the module's statics.
Releases& releases = *new Releases;

void leave() {
    if (entered.empty()) refuse("InvalidArgumentError", "this thread has entered no stream");
    entered.pop_back();
}

SharedQueue adopt(const Device& device, std::uintptr_t handle, nb::handle owner) {
    const auto release = deferred([owner] { owner.dec_ref(); });
    Stream stream = must(raw::adopt_cuda_stream(device, reinterpret_cast<CUstream_st*>(handle), release));
    owner.inc_ref();
    auto queue = std::make_shared<Queue>(device, std::move(stream));
    std::erase_if(adopted, [](const auto& entry) { return entry.second.expired(); });
    adopted[{must(raw::cuda_handle(device)).ordinal, handle}] = queue;
    return queue;
}

void bind_device(nb::module_& module) {
    nb::class_<Device>(module, "Device", "A GPU or the CPU. Within `with device:`, new arrays are made on it.")
        .def(nb::new_([](const std::string& name) { return without_gil([&] { return Device::open(name); }); }),
             "name"_a = "",
             "`cuda[:N]`, `webgpu[:N]`, `cpu` or `check`. By default LANEWISE_DEVICE, or else the best present.")
        .def_prop_ro("name", [](const Device& self) { return self.info().name; })
        .def_prop_ro("kind", [](const Device& self) { return self.info().name.substr(0, self.info().name.find(':')); })
        .def_prop_ro("model", [](const Device& self) { return self.info().model; })
        .def_prop_ro("compute_units", [](const Device& self) { return self.info().compute_units; })
        .def_prop_ro("memory_bytes", [](const Device& self) { return self.info().memory_bytes; })
        .def_prop_ro("stream", &current_queue, "The one that this thread's work on the device goes to.")
        .def("free_memory", [](const Device& self) { return without_gil([&] { return self.free_memory(); }); })
        .def(
            "wait", [](const Device& self) { wait(*SharedQueue(current_queue(self))); }, "Waits for `stream`.")
        .def("__enter__", [](const Device& self) { return entered.push_back(SharedQueue(current_queue(self))), self; })
        .def("__exit__", [](const Device& /*self*/, const nb::args& /*exception*/) { leave(); })
        .def(
            "__eq__",
            [](const Device& self, nb::handle other) {
                return nb::isinstance<Device>(other) && is_same(self, nb::cast<const Device&>(other));
            },
            "other"_a.none())
        .def("__hash__", [](const Device& self) { return reinterpret_cast<std::intptr_t>(&self.info()); })
        .def("__repr__", [](const Device& self) { return text("Device('{}')", self.info().name); });
    module.def("entered_device", [] { return entered.empty() ? std::nullopt : std::optional(entered.back()->device); });
    module.def("current_device", &current_device, "Where new arrays are made.");
    module.def(
        "devices",
        [] {
            const auto present = without_gil([] { return Result<std::vector<DeviceInfo>>(Device::list()); });
            return std::vector(std::from_range, present | std::views::transform(&DeviceInfo::name));
        },
        "The names of the devices present, best first.");
}

}  // namespace

const SharedQueue& default_queue(const Device& device) {
    static auto& queues = *new std::deque<SharedQueue>;
    const auto found =
        std::ranges::find_if(queues, [&](const SharedQueue& queue) { return is_same(queue->device, device); });
    return found != queues.end() ? *found : queues.emplace_back(std::make_shared<Queue>(device, device.stream()));
}

const SharedQueue& current_queue(const Device& device) {
    for (const SharedQueue& queue : entered | std::views::reverse) {
        if (is_same(queue->device, device)) return queue;
    }
    return default_queue(device);
}

SharedQueue adopted_queue(int ordinal, std::uintptr_t handle) {
    const auto found = adopted.find({ordinal, handle});
    return found != adopted.end() ? found->second.lock() : nullptr;
}

Device current_device() {
    static std::optional<Device> best;
    if (!entered.empty()) return entered.back()->device;
    if (!best) best = without_gil([] { return Device::open(); });
    return *best;
}

void wait(const Event& event) {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point start = Clock::now();
    wait_until([&](auto patience) {
        // Naps grow with the wait, so that they add under 1% to it.
        for (const auto end = Clock::now() + patience; !event.done();) {
            const Clock::time_point now = Clock::now();
            if (now > end) return false;
            now - start < patience
                ? std::this_thread::yield()
                : std::this_thread::sleep_for(std::min<Clock::duration>((now - start) / 200, patience));
        }
        return true;
    });
    close_loans();
    const Result<void> outcome = event.wait();
    release_borrowed();
    must(outcome);
}

void wait(const Queue& queue) {
    wait(without_gil([&] { return queue.stream.mark(); }));
}

std::function<void()> deferred(std::function<void()> release) {
    return [release = std::move(release)] {
        const std::scoped_lock lock(releases.mutex);
        releases.due.push_back(release);
        releases.has_any = true;
    };
}

void release_borrowed() {
    if (!releases.has_any) return;
    const auto due = [] {
        const std::scoped_lock lock(releases.mutex);
        releases.has_any = false;
        return std::exchange(releases.due, {});
    }();
    // An array may be dropped while an exception is on its way.
    const nb::error_scope pending;
    for (const auto& release : due) release();
}

void bind_devices(nb::module_& module) {
    nb::class_<Event>(module, "Event", "A point in a stream's work.")
        .def("wait", [](const Event& self) { wait(self); })
        .def("done", &Event::done)
        .def(
            "seconds_since",
            [](const Event& self, const Event& earlier) {
                wait(earlier);
                wait(self);
                return without_gil([&] { return self.seconds_since(earlier); });
            },
            "earlier"_a, "By the device's clock. It waits for both.");
    nb::class_<Queue> stream(module, "Stream",
                             "Work that runs in order. Within `with stream:`, this thread's work goes to it.");
    bind_device(module);
    stream
        .def(nb::new_([](const std::optional<Device>& given) {
                 const Device device = given ? *given : current_device();
                 return Queue{device, must(device.create_stream())};
             }),
             "device"_a = nb::none())
        .def_ro("device", &Queue::device, nb::rv_policy::copy)
        .def_prop_ro(
            "cuda_handle",
            [](const Queue& self) { return reinterpret_cast<std::uintptr_t>(must(raw::cuda_handle(self.stream))); },
            "The `cudaStream_t`, as `torch.cuda.ExternalStream` takes it.")
        .def("mark", [](const Queue& self) { return must(self.stream.mark()); })
        .def(
            "wait_for", [](const Queue& self, const Event& event) { must(self.stream.wait_for(event)); }, "event"_a,
            "Holds back this stream's later work. The host does not wait.")
        .def(
            "wait", [](const Queue& self) { wait(self); }, "Waits for the work so far, and raises its first fault.")
        .def("__enter__", [](const SharedQueue& self) { return entered.push_back(self), self; })
        .def("__exit__", [](const Queue& /*self*/, const nb::args& /*exception*/) { leave(); });
    module.def("adopt_stream", &adopt, "device"_a, "handle"_a, "owner"_a.none());
}

}  // namespace lanewise::python
