#pragma once
// The operations to start from. Wherever one takes a buffer, a range or a launch's shape or argument, it also takes a
// Result or an Operation of that, and then depends on it.

#include <lanewise/buffer.hpp>
#include <lanewise/detail/host_vector.hpp>
#include <lanewise/detail/typed_steps.hpp>
#include <lanewise/device.hpp>
#include <lanewise/operation.hpp>
#include <lanewise/stream.hpp>

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace lanewise {

namespace detail {

template <class T>
Result<BufferSlice<T>> as_slice(Result<OwnedRegion> memory) {
    return Buffers::over<T>(std::move(memory));
}

template <class Memory>
Region region_in(const Memory& memory) {
    static_assert(DeviceRange<Memory> || PinnedRange<Memory>, "this takes a buffer, pinned memory, or a slice");
    if constexpr (PinnedRange<Memory>) {
        return Buffers::region(memory);
    } else {
        return region_of(memory);
    }
}

template <class Kernel, class Shape, class... Arguments, std::size_t... Positions>
Operation<> launch_step(const Device& device, const Kernel& kernel, std::index_sequence<Positions...> /*positions*/,
                        Operation<Shape> shape, Operation<Arguments>... arguments) {
    const auto body = [device, kernel](Turn& turn) {
        return turn.launch(device, [&](const Stream& stream) {
            return stream.launch(turn.input<Shape>(0), kernel, turn.input<Arguments>(Positions + 1)...);
        });
    };
    return step(Timing::queued, body, std::move(shape), std::move(arguments)...);
}

}  // namespace detail

namespace lazy {

/// Gives `value`, or the value or error of a Result. A buffer becomes a slice.
template <class T>
auto value(T&& value) {
    return detail::lift(std::forward<T>(value));
}

/// Calls `function()` on the host, as Operation::then would.
template <class Function>
auto call(Function function) {
    return detail::function_step([function = std::move(function)](detail::Turn&) mutable { return function(); });
}

/// `count` elements whose bytes are zero.
template <detail::Plain T>
Operation<BufferSlice<T>> alloc(const Device& device, std::size_t count) {
    return detail::step(detail::Timing::queued, [device, count](detail::Turn& turn) {
        return detail::as_slice<T>(turn.alloc(device, count, sizeof(T)));
    });
}

/// A new buffer with the elements of a contiguous range, or of pinned memory. A container is copied, or moved, now;
/// a span and pinned memory are read when the operation runs.
template <class Source>
auto upload(const Device& device, Source&& source) {
    using Range = detail::Lifted<Source>;
    using T = std::remove_const_t<typename Range::value_type>;
    static_assert(detail::Plain<T>, "a buffer's elements are plain values");
    const auto body = [device](detail::Turn& turn) {
        if constexpr (const Range& range = turn.input<Range>(0); detail::PinnedRange<Range>) {
            return detail::as_slice<T>(turn.upload(device, detail::region_in(range)));
        } else {
            return detail::as_slice<T>(turn.upload(device, std::as_bytes(std::span(range))));
        }
    };
    return detail::step(detail::Timing::queued, body, detail::lift(std::forward<Source>(source)));
}

/// As Stream::launch.
template <class Shape, class Kernel, class... Arguments>
Operation<> launch(const Device& device, const Shape& shape, const Kernel& kernel, const Arguments&... arguments) {
    static_assert(std::is_class_v<Kernel>, "pass a function as kernel<function>, so that its body is known");
    return detail::launch_step(device, kernel, std::index_sequence_for<Arguments...>(), detail::lift(shape),
                               detail::lift(arguments)...);
}

/// As Stream::copy: between two buffers on any devices, or between a buffer and its device's pinned memory.
template <class Destination, class Source>
Operation<> copy(const Destination& to, const Source& from) {
    using To = detail::Lifted<const Destination&>;
    using From = detail::Lifted<const Source&>;
    static_assert(std::is_same_v<typename To::value_type, typename From::value_type>,
                  "a copy is between elements of one type");
    static_assert(!detail::PinnedRange<To> || !detail::PinnedRange<From>, "one side of a copy is a buffer");
    const auto body = [](detail::Turn& turn) {
        return turn.copy(detail::region_in(turn.input<To>(0)), detail::region_in(turn.input<From>(1)),
                         sizeof(typename To::value_type));
    };
    return detail::step(detail::Timing::queued, body, detail::lift(to), detail::lift(from));
}

/// A `std::vector` of the buffer's elements. Other branches are queued while the copy is on its way.
template <class Source>
auto read(const Source& buffer) {
    using From = detail::Lifted<const Source&>;
    using T = From::value_type;
    static_assert(detail::DeviceRange<From>, "read takes a buffer or a slice of one");
    const auto download = [](detail::Turn& turn) { return turn.download(region_of(turn.input<From>(0))); };
    const auto collect = [](detail::Turn& turn) {
        const detail::Region pinned = turn.input<detail::OwnedRegion>(0).region();
        return detail::filled_vector<T>(pinned.bytes / sizeof(T),
                                        [&](void* to) { return detail::read_download(pinned, to); });
    };
    return detail::step(detail::Timing::ended, collect,
                        detail::step(detail::Timing::queued, download, detail::lift(buffer)));
}

}  // namespace lazy
}  // namespace lanewise
