#pragma once
// A device's primary context, which other CUDA libraries in the process share. It is never released.

#include <lanewise/result.hpp>

#include "runtime/cuda/api.hpp"

#include <cstdint>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lanewise::cuda {

/// A word of pinned memory that a kernel writes and the host reads, with no copy between.
struct FaultWord {
    std::uint64_t* host;
    Address device;
};

class Context {
public:
    Context(const Api& api, ContextHandle handle, std::string name)
        : api(api), name(std::move(name)), handle_(handle) {}

    /// Makes this the calling thread's context, and returns the API. The driver is asked each time, at the cost of
    /// a thread-local read, because another library may have switched. A failure here fails the call that follows.
    [[nodiscard]] const Api& enter() const {
        ContextHandle current = nullptr;
        api.cuCtxGetCurrent(&current);
        if (current != handle_) api.cuCtxSetCurrent(handle_);
        entered_last_ = handle_;
        return api;
    }

    /// `launch(enter())`, without asking the driver where this thread entered this context last. If another library
    /// has switched since, the driver either goes by the stream's context or refuses, and then it is tried again.
    template <class Launch>
    [[nodiscard]] Status launch_on(StreamHandle stream, const Launch& launch) const {
        if (entered_last_ == handle_ && stream != nullptr && launch(api) == Status::success) return Status::success;
        return launch(enter());
    }

    [[nodiscard]] ContextHandle handle() const { return handle_; }

    /// `action` completes "could not ...".
    [[nodiscard]] Result<void> check(Status status, std::string_view action) const {
        if (status == Status::success) return {};
        return std::unexpected(error(status, action));
    }
    [[nodiscard]] Error error(Status status, std::string_view action) const;

    /// It is zero. Words are pooled, because to free pinned memory waits for the whole device.
    Result<FaultWord> take_fault_word();
    void give_back(FaultWord word);

    /// Lets copies from `peer` take the direct link, if the GPUs have one. Else the driver stages them itself.
    void open_link_to(const Context& peer);

    const Api& api;
    const std::string name;
    /// Held alone during a stream capture, and shared by the calls that wait for the whole device,
    /// which would spoil one.
    std::shared_mutex capture_mutex;

private:
    static inline thread_local ContextHandle entered_last_ = nullptr;

    ContextHandle handle_;
    std::mutex words_mutex_;
    std::vector<FaultWord> free_words_;
    std::mutex peers_mutex_;
    std::vector<ContextHandle> peers_;
};

/// Owns one of the driver's objects. `Destroy` is the member of Api that frees it.
template <class Handle, auto Destroy>
class Owned {
public:
    explicit Owned(Context& context) : context_(&context) {}
    Owned(Owned&& other) noexcept : context_(other.context_), handle_(std::exchange(other.handle_, {})) {}
    Owned& operator=(Owned&&) = delete;
    /// A failure has no one to go to. It means a lost device, which the next call reports, or an exiting process.
    ~Owned() {
        if (handle_ == Handle{}) return;
        std::shared_lock lock(context_->capture_mutex, std::defer_lock);
        if constexpr (may_wait_for_device) lock.lock();
        (context_->enter().*Destroy)(handle_);
    }

    [[nodiscard]] Handle get() const { return handle_; }
    /// For the call that creates the object.
    Handle* out() { return &handle_; }
    /// For an object that is another's to destroy.
    void disown() { handle_ = {}; }

private:
    static constexpr bool may_wait_for_device =
        std::is_same_v<Handle, Address> || std::is_same_v<Handle, void*> || std::is_same_v<Handle, ModuleHandle>;

    Context* context_;
    Handle handle_{};
};

using DeviceBlock = Owned<Address, &Api::cuMemFree_v2>;
using PinnedBlock = Owned<void*, &Api::cuMemFreeHost>;
using OwnedModule = Owned<ModuleHandle, &Api::cuModuleUnload>;
using OwnedStream = Owned<StreamHandle, &Api::cuStreamDestroy_v2>;
using OwnedEvent = Owned<EventHandle, &Api::cuEventDestroy_v2>;
using OwnedGraph = Owned<GraphHandle, &Api::cuGraphDestroy>;
using OwnedExecutableGraph = Owned<ExecutableGraphHandle, &Api::cuGraphExecDestroy>;

/// It has no implicit order against the legacy stream that other libraries may use.
Result<OwnedStream> create_stream(Context& context);

}  // namespace lanewise::cuda
