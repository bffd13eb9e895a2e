#pragma once
// An open WebGPU device, and the errors that it gives. Error scopes belong to the device and not to a thread,
// so one lock covers every call into WebGPU that can fail, and with it all of the back end's state.

#include "runtime/host/round_up.hpp"
#include "runtime/webgpu/platform.hpp"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>

namespace lanewise::webgpu {

using Lock = std::unique_lock<std::mutex>;

using host::round_up;
constexpr std::size_t round_down(std::size_t value, std::size_t multiple) { return value / multiple * multiple; }

/// Every adapter takes a binding that starts at a multiple of this.
inline constexpr std::size_t binding_alignment = 256;

struct GpuBuffer {
    Owned<WGPUBuffer> handle;
    std::uint64_t id = 0;   ///< Unlike the handle, never used again.
    std::size_t bytes = 0;  ///< As asked for.

    /// With the padding that lets the last bytes be reached as a quad.
    [[nodiscard]] std::size_t capacity() const { return round_up(bytes, 16); }
};

/// A place in a buffer.
struct Position {
    const GpuBuffer* buffer;
    std::size_t offset;

    Position operator+(std::size_t bytes) const { return {buffer, offset + bytes}; }
};

/// Puts `subject` before the message, unless the device was lost.
Error explained(const Error& error, std::string_view subject);

class Context final : DeviceListener {
public:
    explicit Context(const Adapter& adapter) : adapter(adapter) {}
    Result<void> open();

    [[nodiscard]] const DeviceInfo& info() const { return adapter.info; }
    [[nodiscard]] WGPUDevice device() const { return device_; }
    [[nodiscard]] WGPUQueue queue() const { return queue_; }
    [[nodiscard]] Lock lock() { return Lock(mutex_); }

    /// wgpu-native aborts if work is submitted to a lost device, so nothing is called once this has failed.
    [[nodiscard]] Result<void> usable() const;
    std::unexpected<Error> lose(std::string_view cause);
    /// An error that its call could not return: that was made through the native handles, or a browser judged it.
    void keep_stray_error(Error error);
    /// Returns and clears the first.
    Result<void> take_stray_error();

    // These need the lock.

    /// Runs `calls`, and returns the first error that WebGPU finds in them, in its own words.
    /// A browser's goes to `tell`, or else is kept as a stray one.
    template <class Calls>
    Result<void> checked(Calls calls, const LateError& tell = {}) {
        LW_TRY(usable());
        begin_catching_errors(device_);
        calls();
        return judge(end_catching_errors(device_, tell ? tell : keep_late_error_));
    }
    /// The same, with an error as `explain` words it, however late. `explain` refers to no local variable.
    template <class Explain, class Calls>
    Result<void> checked_as(const Explain& explain, Calls calls) {
        return checked(calls, keeping(explain)).transform_error(explain);
    }
    template <class Explain>
    LateError keeping(const Explain& explain) {
        return [this, explain](const Error& error) { keep_stray_error(explain(error)); };
    }
    /// Its bytes are zero.
    Result<GpuBuffer> make_buffer(BufferUsage usage, std::size_t bytes);
    std::uint64_t next_id() { return ++last_id_; }

    const Adapter& adapter;

private:
    void on_error(Error error) override;
    Result<void> judge(std::optional<Error> caught);

    WGPUDevice device_ = nullptr;
    WGPUQueue queue_ = nullptr;
    std::mutex mutex_;
    std::uint64_t last_id_ = 0;
    const LateError keep_late_error_ = [this](const Error& error) {
        keep_stray_error(explained(error, info().name + " refused an earlier call"));
    };

    std::mutex errors_mutex_;  ///< Apart from `mutex_`, which the thread that WebGPU calls back on may hold.
    std::optional<Error> stray_;
    std::optional<Error> loss_;  ///< Constant once `lost_` is set.
    std::atomic<bool> lost_ = false;
};

}  // namespace lanewise::webgpu
