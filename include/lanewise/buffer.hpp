#pragma once
// Typed memory. As with a pointer, a constant handle still gives write access to the elements.

#include <lanewise/detail/awaitable.hpp>
#include <lanewise/detail/host_vector.hpp>
#include <lanewise/detail/launch.hpp>
#include <lanewise/detail/owned_region.hpp>
#include <lanewise/result.hpp>

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace lanewise {

class Device;
class Stream;

namespace detail {
struct Buffers;
}  // namespace detail

/// A range of a Buffer, accepted wherever a buffer is. It keeps the whole allocation alive.
template <class T>
class BufferSlice {
public:
    using value_type = T;

    BufferSlice() = default;

    [[nodiscard]] std::size_t size() const { return memory_.bytes() / sizeof(T); }

    /// The `count` elements from `offset`.
    [[nodiscard]] Result<BufferSlice> slice(std::size_t offset, std::size_t count) const {
        return BufferSlice(LW_TRY(memory_.slice(offset, count, sizeof(T))));
    }

    /// The same bytes as whole elements of `U`. A start that is not aligned for `U` is an error.
    template <detail::Plain U>
    [[nodiscard]] Result<BufferSlice<U>> as() const {
        return BufferSlice<U>(LW_TRY(memory_.as(sizeof(U), alignof(U))));
    }
    /// Whether it starts at a multiple of `bytes`, a power of two up to 256, as `as` asks.
    [[nodiscard]] bool is_aligned_to(std::size_t bytes) const { return memory_.is_aligned_to(bytes); }

    /// Waits for the default stream, and for the buffer's last writer on any other. Returns a fault of theirs, if any.
    [[nodiscard]] Result<std::vector<T>> read() const {
        return detail::filled_vector<T>(size(), [this](void* to) { return detail::read(memory_.region(), to); });
    }
    /// `co_await` gives what `read` would have given at this call.
    detail::AwaitableRead<T> read_async() const { return detail::AwaitableRead<T>(memory_.region()); }

    friend detail::Region region_of(const BufferSlice& slice) { return slice.memory_.region(); }

protected:
    explicit BufferSlice(detail::OwnedRegion memory) : memory_(std::move(memory)) {}

private:
    template <class>
    friend class BufferSlice;
    detail::OwnedRegion memory_;
};

/// An array on a device. If it is dropped while work uses it, its memory lives until that work ends.
template <class T>
class Buffer : public BufferSlice<T> {
public:
    /// Empty, like a buffer that was moved from: its size is 0, and to use it is an error.
    Buffer() = default;
    Buffer(Buffer&&) noexcept = default;
    Buffer& operator=(Buffer&&) noexcept = default;

private:
    friend Device;
    friend detail::Buffers;
    explicit Buffer(detail::OwnedRegion memory) : BufferSlice<T>(std::move(memory)) {}
};

/// A range of a PinnedBuffer. It keeps the whole allocation alive.
template <class T>
class PinnedSlice {
public:
    using value_type = T;

    PinnedSlice() = default;

    [[nodiscard]] std::size_t size() const { return memory_.bytes() / sizeof(T); }
    /// The elements. Wait for a queued copy before touching those that it uses.
    [[nodiscard]] std::span<T> span() const { return {static_cast<T*>(memory_.host_address()), size()}; }

    /// The `count` elements from `offset`.
    [[nodiscard]] Result<PinnedSlice> slice(std::size_t offset, std::size_t count) const {
        return PinnedSlice(LW_TRY(memory_.slice(offset, count, sizeof(T))));
    }

protected:
    explicit PinnedSlice(detail::OwnedRegion memory) : memory_(std::move(memory)) {}

private:
    friend Stream;
    friend detail::Buffers;
    detail::OwnedRegion memory_;
};

/// Host memory that a stream copies to and from while the host carries on.
template <class T>
class PinnedBuffer : public PinnedSlice<T> {
public:
    PinnedBuffer() = default;
    PinnedBuffer(PinnedBuffer&&) noexcept = default;
    PinnedBuffer& operator=(PinnedBuffer&&) noexcept = default;

private:
    friend Device;
    explicit PinnedBuffer(detail::OwnedRegion memory) : PinnedSlice<T>(std::move(memory)) {}
};

/// The way between typed handles and their memory, for the other headers.
struct detail::Buffers {
    template <class T>
    static Result<Buffer<T>> over(Result<OwnedRegion> memory) {
        static_assert(alignof(T) <= buffer_alignment, "a buffer's elements are aligned to 256 bytes at most");
        return Buffer<T>(LW_TRY(std::move(memory)));
    }
    template <class T>
    static Region region(const PinnedSlice<T>& pinned) {
        return pinned.memory_.region();
    }
};

}  // namespace lanewise
