#pragma once
// Variables in a device's memory, which kernels name without being given them: CUDA's __device__ and __constant__.

#include <lanewise/buffer.hpp>
#include <lanewise/detail/owned_region.hpp>
#include <lanewise/detail/placeholders.hpp>
#include <lanewise/device.hpp>
#include <lanewise/result.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

namespace lanewise {

namespace detail {

/// The device's instance of the variable at `initial`, made from those bytes at its first use.
Result<OwnedRegion> instance_of(const Device& device, const void* initial, std::size_t bytes);

/// `T` is a plain value, or an array of them.
template <class T, Access KernelAccess>
class DeviceVariable {
    using Element = std::remove_extent_t<T>;
    using Seen = std::conditional_t<KernelAccess == Access::read, const Element, Element>;
    static constexpr bool is_array = std::is_array_v<T>;
    static constexpr std::size_t count = is_array ? std::extent_v<T> : 1;
    static_assert(Plain<Element> && !std::is_const_v<T> && alignof(T) <= buffer_alignment,
                  "a Global or a Constant holds a plain value, or a one-dimensional array of them");

public:
    constexpr DeviceVariable() = default;
    constexpr explicit DeviceVariable(const T& initial)
        requires(!is_array)
        : initial_(initial) {}
    constexpr explicit DeviceVariable(const T& initial)
        requires is_array
    {
        for (std::size_t i = 0; i < count; ++i) initial_[i] = initial[i];
    }
    DeviceVariable(const DeviceVariable&) = delete;
    DeviceVariable& operator=(const DeviceVariable&) = delete;

    [[nodiscard]] static constexpr std::size_t size() { return count; }

    // In a kernel.

    Seen& operator*() const
        requires(!is_array)
    {
        return *first();
    }
    Seen* operator->() const
        requires(!is_array)
    {
        return first();
    }
    Seen& operator[](Subscript auto index) const
        requires is_array
    {
        return view()[index];
    }
    [[nodiscard]] Slice<Seen> view() const { return Maker::make<Slice<Seen>>(first(), count); }

    // On the host.

    /// That device's instance, for whatever takes a buffer.
    [[nodiscard]] Result<BufferSlice<Element>> on(const Device& device) const {
        struct Instance : BufferSlice<Element> {
            explicit Instance(OwnedRegion memory) : BufferSlice<Element>(std::move(memory)) {}
        };
        return BufferSlice<Element>(Instance(LW_TRY(instance_of(device, this, sizeof(T)))));
    }

    /// As Buffer::read: a `T`, or for an array a `std::vector`.
    [[nodiscard]] auto read(const Device& device) const {
        auto elements = on(device).and_then([](const BufferSlice<Element>& instance) { return instance.read(); });
        if constexpr (is_array) {
            return elements;
        } else {
            return elements.transform([](const auto& one) -> T { return one.front(); });
        }
    }

    /// As Stream::write on the default stream.
    [[nodiscard]] Result<void> write(const Device& device, const T& value) const
        requires(!is_array)
    {
        return device.stream().write(LW_TRY(on(device)), std::span(&value, 1));
    }
    [[nodiscard]] Result<void> write(const Device& device, std::span<const Element> values) const
        requires is_array
    {
        return device.stream().write(LW_TRY(on(device)), values);
    }

private:
    [[nodiscard]] Seen* first() const { return static_cast<Seen*>(lanewise_global(this, sizeof(T), KernelAccess)); }

    /// Mutable, so that even a `const` variable is known by its address, and never copied into a kernel.
    mutable T initial_{};
};

}  // namespace detail

/// A variable with one instance on each device, which every kernel there can read and write. It must be at namespace
/// scope, or `static`. `*counter` and `counter->member` reach a value, and `table[i]` is checked as in a Slice.
///
///     lw::Global<std::uint32_t> counter;
///     lw::Global<float[3]> table{{1, 2, 3}};
template <class T>
using Global = detail::DeviceVariable<T, detail::Access::write>;

/// A Global that kernels only read. The host may change it between launches.
template <class T>
using Constant = detail::DeviceVariable<T, detail::Access::read>;

}  // namespace lanewise
