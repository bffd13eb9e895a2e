#pragma once

#include <lanewise/buffer.hpp>
#include <lanewise/detail/awaitable.hpp>
#include <lanewise/detail/host_vector.hpp>
#include <lanewise/detail/launch.hpp>
#include <lanewise/detail/owned_region.hpp>
#include <lanewise/detail/wgpu_location.hpp>
#include <lanewise/group.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace lanewise {

namespace detail {

class DeviceState;

enum class Place : std::uint8_t { device, pinned };

}  // namespace detail

/// Later releases may add kinds.
enum class DeviceKind : std::uint8_t { cuda, cpu, webgpu, check };

struct DeviceInfo {
    std::string name;   ///< What `Device::open` takes: "cuda:0", "webgpu:0", "cpu".
    std::string model;  ///< The maker's name for it.
    DeviceKind kind = DeviceKind::cpu;
    std::uint32_t compute_units = 0;  ///< Multiprocessors, or threads. A guess where WebGPU's driver does not say.
    std::size_t memory_bytes = 0;
    std::uint32_t compute_capability = 0;  ///< Times ten: 90 for Hopper. 0 on any other kind than `cuda`.
    std::size_t max_buffer_bytes = 0;
    /// Of one argument of a launch, counted from the multiple of 256 bytes at or before its start.
    std::size_t max_view_bytes = 0;
    std::uint32_t max_group_size = 0;
    std::uint32_t max_shared_bytes = 0;  ///< Of one group.
    std::uint32_t subgroup_size = 0;     ///< 0 where kernels cannot use subgroups.
    bool is_software = false;  ///< Kernels run on the host's processor: `cpu`, or an adapter such as lavapipe.
};

/// A shared handle that any thread may use. A device stays open until the process ends.
class Device {
public:
    /// `cuda[:N]`, `webgpu[:N]`, `cpu` or `check`. Empty: LANEWISE_DEVICE, else CUDA, else a hardware WebGPU adapter,
    /// else `cpu`. A named device that is absent is an error.
    [[nodiscard]] static Result<Device> open(std::string_view name = "");
    /// The devices present, best first. None is opened, and `check`, which is had by name only, is left out.
    [[nodiscard]] static std::vector<DeviceInfo> list();

    [[nodiscard]] const DeviceInfo& info() const;
    /// In bytes. It first frees the dropped buffers that no work uses, which would else be kept for new ones.
    [[nodiscard]] Result<std::size_t> free_memory() const;
    /// Waits for the work on dropped buffers, and gives all their memory back to the system.
    [[nodiscard]] Result<void> trim() const;

    /// `count` elements whose bytes are zero, starting at a multiple of 256 bytes.
    template <detail::Plain T>
    [[nodiscard]] Result<Buffer<T>> alloc(std::size_t count) const {
        return make<Buffer<T>>(detail::Place::device, count, nullptr);
    }

    /// A copy of a contiguous range, such as a vector, an array or a span.
    template <class Range>
        requires detail::Plain<detail::RangeElement<Range>>
    [[nodiscard]] Result<Buffer<detail::RangeElement<Range>>> upload(const Range& values) const {
        const std::span elements(values);
        return make<Buffer<detail::RangeElement<Range>>>(detail::Place::device, elements.size(), elements.data());
    }
    template <class Allocator>
    [[nodiscard]] Result<Buffer<bool>> upload(const std::vector<bool, Allocator>& values) const {
        return detail::catch_out_of_memory(values.size(), [&] {
            const std::vector<unsigned char> bytes(values.begin(), values.end());
            return make<Buffer<typename Allocator::value_type>>(detail::Place::device, bytes.size(), bytes.data());
        });
    }

    /// `count` elements of host memory, zeroed, for Stream::copy on this device.
    template <detail::Plain T>
    [[nodiscard]] Result<PinnedBuffer<T>> alloc_pinned(std::size_t count) const {
        return make<PinnedBuffer<T>>(detail::Place::pinned, count, nullptr);
    }

    /// Stream::launch on the default stream.
    template <class Kernel, class... Arguments>
    [[nodiscard]] Result<void> launch(std::uint64_t count, const Kernel& kernel, const Arguments&... arguments) const {
        return detail::launch(default_stream(), count, kernel, arguments...);
    }
    template <detail::LaunchShape Shape, class Kernel, class... Arguments>
    [[nodiscard]] Result<void> launch(Shape shape, const Kernel& kernel, const Arguments&... arguments) const {
        return detail::launch(default_stream(), shape, kernel, arguments...);
    }

    /// The most groups that this launch could run all at once, and so may have if its kernel has a grid barrier.
    /// Nothing is launched, and the count in `groups` is ignored. An error on `webgpu`.
    template <std::uint32_t N, class Kernel, class... Arguments>
    [[nodiscard]] Result<std::uint32_t> max_resident_groups(Groups<N> groups, const Kernel& /*kernel*/,
                                                            const Arguments&... /*arguments*/) const {
        using Launcher = detail::Launcher<Groups<N>, Kernel, std::index_sequence_for<Arguments...>, Arguments...>;
        return detail::resident_groups(*state_, *Launcher::compiled(), N, groups.shared_bytes);
    }

    /// Stream::wait on the default stream.
    [[nodiscard]] Result<void> wait() const;
    detail::AwaitableWait wait_async() const;

    /// The default stream.
    [[nodiscard]] Stream stream() const;
    /// A stream whose work has no order against any other's, but through events.
    [[nodiscard]] Result<Stream> create_stream() const;

    // A move copies, so a Device is never empty. The copy is not trivial, so that no kernel can capture one.
    Device(const Device& other) noexcept : state_(other.state_) {}
    Device(Device&&) noexcept = default;
    Device& operator=(const Device&) = default;
    Device& operator=(Device&&) noexcept = default;
    ~Device() = default;

private:
    friend detail::Internals;
    explicit Device(detail::DeviceState& state) : state_(&state) {}

    template <class Memory>
    Result<Memory> make(detail::Place place, std::size_t count, const void* contents) const {
        using T = Memory::value_type;
        static_assert(alignof(T) <= detail::buffer_alignment, "a buffer's elements are aligned to 256 bytes at most");
        return Memory(LW_TRY(allocate(place, count, sizeof(T), contents)));
    }
    Result<detail::OwnedRegion> allocate(detail::Place place, std::size_t count, std::size_t element_bytes,
                                         const void* contents) const;
    [[nodiscard]] detail::StreamState& default_stream() const;

    detail::DeviceState* state_;
};

}  // namespace lanewise
