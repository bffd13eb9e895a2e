#pragma once
// How a kernel sees memory.

#include <lanewise/detail/checked_iterator.hpp>
#include <lanewise/detail/placeholders.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace lanewise {

namespace detail {

template <class T>
concept Subscript = std::convertible_to<T, std::uint64_t> && !std::floating_point<T> && sizeof(T) <= 8;

}  // namespace detail

/// A thread's own index in a launch. Only the launcher makes one, and it cannot be changed.
class Index {
public:
    Index(const Index&) = default;
    Index& operator=(const Index&) = delete;
    operator std::uint32_t() const { return value_; }

private:
    friend detail::Maker;
    explicit Index(std::uint32_t value) : value_(value) {}
    std::uint32_t value_;
};

/// A view with no bounds check, for hot loops. A bad index is undefined, and on CUDA may lose the device.
template <class T>
class Unchecked {
public:
    Unchecked() = default;

    T& operator[](detail::Subscript auto index) const { return data_[static_cast<std::uint64_t>(index)]; }
    [[nodiscard]] T* data() const { return data_; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] T* begin() const { return data_; }
    [[nodiscard]] T* end() const { return data_ + size_; }

private:
    friend detail::Maker;
    Unchecked(T* data, std::size_t size) : data_(data), size_(size) {}
    T* data_ = nullptr;
    std::size_t size_ = 0;
};

/// A bounds-checked view. Through a bad index a load gives zero and a store is dropped,
/// and the next wait on the stream returns an error with the source line.
template <class T>
class Slice {
public:
    Slice() = default;
    template <class Writable>
        requires(std::is_const_v<T> && std::same_as<Writable, std::remove_const_t<T>>)
    Slice(Slice<Writable> other) : data_(other.data_), size_(other.size_) {}

    T& operator[](detail::Subscript auto index) const {
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): a negative index must become one that is too large.
        const auto wide = static_cast<std::uint64_t>(index);
        return *static_cast<T*>(
            detail::lanewise_checked(static_cast<const void*>(data_ + wide), wide < size_, sizeof(T)));
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    [[nodiscard]] auto begin() const { return detail::CheckedIterator<Slice, T>(*this, 0); }
    [[nodiscard]] auto end() const { return begin() + static_cast<std::ptrdiff_t>(size_); }

    /// The `count` elements from `offset`. A range that does not fit is a fault, and gives an empty slice.
    [[nodiscard]] Slice slice(detail::Subscript auto offset, detail::Subscript auto count) const {
        const auto first = static_cast<std::uint64_t>(offset);
        const auto length = static_cast<std::uint64_t>(count);
        const bool fits = first <= size_ && length <= size_ - first;
        detail::lanewise_require(fits, "a sub-slice is out of range");
        return {data_ + (fits ? first : 0), fits ? length : 0};
    }

    /// The same bytes as whole elements of `U`. A start that is not aligned for `U` is a fault, and gives an empty
    /// slice.
    template <class U>
        requires std::is_trivially_copyable_v<U>
    [[nodiscard]] auto as() const {
        using Element = std::conditional_t<std::is_const_v<T>, const U, U>;
        const bool aligned = alignof(U) <= alignof(T) || reinterpret_cast<std::uintptr_t>(data_) % alignof(U) == 0;
        detail::lanewise_require(aligned, "a slice is not aligned for the type that it is viewed as");
        return Slice<Element>(reinterpret_cast<Element*>(data_), aligned ? size_ * sizeof(T) / sizeof(U) : 0);
    }

    [[nodiscard]] Unchecked<T> unchecked() const { return detail::Maker::make<Unchecked<T>>(data_, size_); }

private:
    template <class>
    friend class Slice;
    friend detail::Maker;
    Slice(T* data, std::size_t size) : data_(data), size_(size) {}
    T* data_ = nullptr;
    std::size_t size_ = 0;
};

template <std::size_t Rank>
class Point;
template <class T, std::size_t Rank>
class View;

namespace detail {

/// Whether a Disjoint of these gives each thread a chunk or a tile, and not one element.
template <class T>
inline constexpr bool is_part = false;
template <class T>
inline constexpr bool is_part<Slice<T>> = true;
template <class T, std::size_t Rank>
inline constexpr bool is_part<View<T, Rank>> = true;

}  // namespace detail

/// Writable at the thread's own Index or Point only, so it cannot race. The launch checks its length and overlap.
/// There it has an element; or a Slice of a buffer passed as `chunks`; or a View of one passed as `tiles`.
template <class T>
class Disjoint {
    using Held = std::conditional_t<detail::is_part<T>, T, T*>;
    using Own = std::conditional_t<detail::is_part<T>, T, T&>;

public:
    // The launcher has already found the place, so not even a forged index reaches another thread's.
    Own operator[](Index /*own*/) const { return own(); }
    template <std::size_t Rank>
    Own operator[](Point<Rank> /*own*/) const {
        return own();
    }

    template <class... Others>
    __attribute__((
        unavailable("a Disjoint takes the thread's own Index or Point and no other, so that it cannot race; "
                    "use a Slice or a View to reach other elements"))) Own
    operator[](Others...) const;

    /// How many elements, chunks or tiles there are.
    [[nodiscard]] std::size_t size() const { return size_; }

private:
    friend detail::Maker;
    Disjoint(Held held, std::size_t size) : held_(held), size_(size) {}

    [[nodiscard]] Own own() const {
        if constexpr (detail::is_part<T>) {
            return held_;
        } else {
            return *held_;
        }
    }

    Held held_;
    std::size_t size_;
};

}  // namespace lanewise
