#pragma once

#include <lanewise/buffer.hpp>
#include <lanewise/detail/awaitable.hpp>
#include <lanewise/detail/launch.hpp>
#include <lanewise/detail/shared.hpp>
#include <lanewise/event.hpp>
#include <lanewise/group.hpp>
#include <lanewise/recording.hpp>
#include <lanewise/result.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

namespace lanewise {

namespace detail {

template <class Range>
using RangeElement = decltype(std::span(std::declval<const Range&>()))::value_type;

}  // namespace detail

/// Work that runs in order, while the host carries on. A shared handle that any thread may use.
class Stream {
public:
    /// Empty: to use it is an error.
    Stream() = default;

    [[nodiscard]] Result<Device> device() const;

    /// Runs `kernel(Index, arguments...)` for each index below `count`. A buffer arrives as a Slice or a Disjoint.
    template <class Kernel, class... Arguments>
    [[nodiscard]] Result<void> launch(std::uint64_t count, const Kernel& kernel, const Arguments&... arguments) const {
        if (!state_) return empty_error();
        return detail::launch(*state_, count, kernel, arguments...);
    }

    /// With `Groups<N>`, runs `kernel(Group<N>, arguments...)` in each thread of each group.
    /// With `Extent<Rank>`, runs `kernel(Point<Rank>, arguments...)` for each point within it.
    template <detail::LaunchShape Shape, class Kernel, class... Arguments>
    [[nodiscard]] Result<void> launch(Shape shape, const Kernel& kernel, const Arguments&... arguments) const {
        if (!state_) return empty_error();
        return detail::launch(*state_, shape, kernel, arguments...);
    }

    /// As Device::alloc, for a buffer that this stream will use: it may take over memory that is still in use here.
    template <detail::Plain T>
    [[nodiscard]] Result<Buffer<T>> alloc(std::size_t count) const {
        return detail::Buffers::over<T>(allocate(count, sizeof(T), nullptr));
    }

    /// As `alloc`, but with any contents, which spares the device writing zeros.
    template <detail::Plain T>
    [[nodiscard]] Result<Buffer<T>> alloc_for_overwrite(std::size_t count) const {
        return detail::Buffers::over<T>(allocate_unfilled(count, sizeof(T)));
    }

    /// A new buffer that is given a contiguous range in the stream's order. The host does not wait for earlier work,
    /// and may reuse `values` on return. Another stream needs an event to see the contents.
    template <class Range, detail::Plain T = detail::RangeElement<Range>>
    [[nodiscard]] Result<Buffer<T>> upload(const Range& values) const {
        const std::span elements(values);
        return detail::Buffers::over<T>(allocate(elements.size(), sizeof(T), elements.data()));
    }

    /// Queues a copy between two ranges of the same size that do not overlap. One of two buffers may be on another
    /// device. There the copy follows the work on that buffer so far, and takes its place in the default stream.
    template <class T>
    [[nodiscard]] Result<void> copy(const BufferSlice<T>& to, const BufferSlice<T>& from) const {
        return copy_bytes(region_of(to), region_of(from), sizeof(T));
    }
    template <class T>
    [[nodiscard]] Result<void> copy(const BufferSlice<T>& to, const PinnedSlice<T>& from) const {
        return copy_bytes(region_of(to), from.memory_.region(), sizeof(T));
    }
    template <class T>
    [[nodiscard]] Result<void> copy(const PinnedSlice<T>& to, const BufferSlice<T>& from) const {
        return copy_bytes(to.memory_.region(), region_of(from), sizeof(T));
    }

    /// Writes `values` to the start of `to`, in the stream's order. The caller may reuse `values` on return.
    template <class T>
    [[nodiscard]] Result<void> write(const BufferSlice<T>& to, std::span<const std::type_identity_t<T>> values) const {
        return write_bytes(region_of(to), std::as_bytes(values), sizeof(T));
    }

    /// An event that is done when the work queued so far has ended.
    [[nodiscard]] Result<Event> mark() const;
    /// Holds back this stream's later work until `event` is done. The host does not wait.
    [[nodiscard]] Result<void> wait_for(const Event& event) const;

    /// Waits for the work queued so far, and returns and clears the stream's first fault.
    [[nodiscard]] Result<void> wait() const;
    detail::AwaitableWait wait_async() const;

    /// Calls `issue()`. The launches and copies that it gives this stream from this thread are recorded, not run.
    /// It may allocate, but any other use of this stream there is an error.
    template <class Issue>
        requires std::is_invocable_r_v<Result<void>, Issue&>
    [[nodiscard]] Result<Recording> record(Issue issue) const {
        return record_calls([](void* erased) -> Result<void> { return (*static_cast<Issue*>(erased))(); }, &issue);
    }

private:
    friend class Device;
    friend detail::Internals;
    explicit Stream(detail::Shared<detail::StreamState> state) : state_(std::move(state)) {}

    static std::unexpected<Error> empty_error();
    Result<detail::OwnedRegion> allocate(std::size_t count, std::size_t element_bytes, const void* contents) const;
    Result<detail::OwnedRegion> allocate_unfilled(std::size_t count, std::size_t element_bytes) const;
    Result<void> copy_bytes(detail::Region to, detail::Region from, std::size_t element_bytes) const;
    Result<void> write_bytes(detail::Region to, std::span<const std::byte> bytes, std::size_t element_bytes) const;
    Result<Recording> record_calls(Result<void> (*call)(void*), void* issue) const;

    detail::Shared<detail::StreamState> state_;
};

}  // namespace lanewise
