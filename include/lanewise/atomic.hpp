#pragma once
// Atomic operations on an element of a buffer or of shared memory. Those that change it return its old value.
// Each may end with an order, and then a scope: `atomic_add(count, 1, order::release, scope::group)`.
// By default they are relaxed, so they order no other access, and are atomic for the whole device.

#include <lanewise/detail/placeholders.hpp>

#include <concepts>
#include <type_traits>

namespace lanewise {

namespace detail {

template <class T>
concept AtomicInteger = std::integral<T> && !std::is_const_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);
template <class T>
concept AtomicNumber = AtomicInteger<T> || std::same_as<T, float> || std::same_as<T, double>;

/// `Value` is one of the compiler's __ATOMIC_ numbers.
template <int Value>
struct OrderTag {};
template <Scope Value>
struct ScopeTag {};

inline constexpr int relaxed = __ATOMIC_RELAXED;

template <int Order, Scope Reach>
inline constexpr bool is_default_atomic = Order == relaxed && Reach == Scope::device;

}  // namespace detail

/// As std::memory_order.
namespace order {
inline constexpr detail::OrderTag<__ATOMIC_RELAXED> relaxed;
inline constexpr detail::OrderTag<__ATOMIC_ACQUIRE> acquire;
inline constexpr detail::OrderTag<__ATOMIC_RELEASE> release;
inline constexpr detail::OrderTag<__ATOMIC_ACQ_REL> acq_rel;
inline constexpr detail::OrderTag<__ATOMIC_SEQ_CST> seq_cst;
}  // namespace order

/// The threads for which an operation is atomic and ordered.
namespace scope {
inline constexpr detail::ScopeTag<detail::Scope::group> group;
inline constexpr detail::ScopeTag<detail::Scope::device> device;
/// The host and other devices too.
inline constexpr detail::ScopeTag<detail::Scope::system> system;
}  // namespace scope

template <detail::AtomicNumber T, int Order = detail::relaxed, detail::Scope Reach = detail::Scope::device>
T atomic_load(const T& element, detail::OrderTag<Order> = {}, detail::ScopeTag<Reach> = {}) {
    static_assert(Order != __ATOMIC_RELEASE && Order != __ATOMIC_ACQ_REL, "a load is relaxed, acquire or seq_cst");
    if constexpr (!detail::is_default_atomic<Order, Reach>) detail::lanewise_atomic_scope(Reach);
    T value;
    __atomic_load(&element, &value, Order);
    return value;
}

template <detail::AtomicNumber T, int Order = detail::relaxed, detail::Scope Reach = detail::Scope::device>
void atomic_store(T& element, std::type_identity_t<T> value, detail::OrderTag<Order> = {},
                  detail::ScopeTag<Reach> = {}) {
    static_assert(Order != __ATOMIC_ACQUIRE && Order != __ATOMIC_ACQ_REL, "a store is relaxed, release or seq_cst");
    if constexpr (!detail::is_default_atomic<Order, Reach>) detail::lanewise_atomic_scope(Reach);
    __atomic_store(&element, &value, Order);
}

template <detail::AtomicNumber T, int Order = detail::relaxed, detail::Scope Reach = detail::Scope::device>
T atomic_add(T& element, std::type_identity_t<T> value, detail::OrderTag<Order> = {}, detail::ScopeTag<Reach> = {}) {
    if constexpr (!detail::is_default_atomic<Order, Reach>) detail::lanewise_atomic_scope(Reach);
    return __atomic_fetch_add(&element, value, Order);
}

template <detail::AtomicNumber T, int Order = detail::relaxed, detail::Scope Reach = detail::Scope::device>
T atomic_sub(T& element, std::type_identity_t<T> value, detail::OrderTag<Order> = {}, detail::ScopeTag<Reach> = {}) {
    if constexpr (!detail::is_default_atomic<Order, Reach>) detail::lanewise_atomic_scope(Reach);
    return __atomic_fetch_sub(&element, value, Order);
}

template <detail::AtomicNumber T, int Order = detail::relaxed, detail::Scope Reach = detail::Scope::device>
T atomic_min(T& element, std::type_identity_t<T> value, detail::OrderTag<Order> = {}, detail::ScopeTag<Reach> = {}) {
    if constexpr (!detail::is_default_atomic<Order, Reach>) detail::lanewise_atomic_scope(Reach);
    return __atomic_fetch_min(&element, value, Order);
}

template <detail::AtomicNumber T, int Order = detail::relaxed, detail::Scope Reach = detail::Scope::device>
T atomic_max(T& element, std::type_identity_t<T> value, detail::OrderTag<Order> = {}, detail::ScopeTag<Reach> = {}) {
    if constexpr (!detail::is_default_atomic<Order, Reach>) detail::lanewise_atomic_scope(Reach);
    return __atomic_fetch_max(&element, value, Order);
}

template <detail::AtomicInteger T, int Order = detail::relaxed, detail::Scope Reach = detail::Scope::device>
T atomic_and(T& element, std::type_identity_t<T> value, detail::OrderTag<Order> = {}, detail::ScopeTag<Reach> = {}) {
    if constexpr (!detail::is_default_atomic<Order, Reach>) detail::lanewise_atomic_scope(Reach);
    return __atomic_fetch_and(&element, value, Order);
}

template <detail::AtomicInteger T, int Order = detail::relaxed, detail::Scope Reach = detail::Scope::device>
T atomic_or(T& element, std::type_identity_t<T> value, detail::OrderTag<Order> = {}, detail::ScopeTag<Reach> = {}) {
    if constexpr (!detail::is_default_atomic<Order, Reach>) detail::lanewise_atomic_scope(Reach);
    return __atomic_fetch_or(&element, value, Order);
}

template <detail::AtomicInteger T, int Order = detail::relaxed, detail::Scope Reach = detail::Scope::device>
T atomic_xor(T& element, std::type_identity_t<T> value, detail::OrderTag<Order> = {}, detail::ScopeTag<Reach> = {}) {
    if constexpr (!detail::is_default_atomic<Order, Reach>) detail::lanewise_atomic_scope(Reach);
    return __atomic_fetch_xor(&element, value, Order);
}

template <detail::AtomicNumber T, int Order = detail::relaxed, detail::Scope Reach = detail::Scope::device>
T atomic_exchange(T& element, std::type_identity_t<T> value, detail::OrderTag<Order> = {},
                  detail::ScopeTag<Reach> = {}) {
    if constexpr (!detail::is_default_atomic<Order, Reach>) detail::lanewise_atomic_scope(Reach);
    T old;
    __atomic_exchange(&element, &value, &old, Order);
    return old;
}

/// Stores `desired` if the element has the bits of `expected`. Otherwise it is a load, and so releases nothing.
template <detail::AtomicNumber T, int Order = detail::relaxed, detail::Scope Reach = detail::Scope::device>
T atomic_compare_exchange(T& element, std::type_identity_t<T> expected, std::type_identity_t<T> desired,
                          detail::OrderTag<Order> = {}, detail::ScopeTag<Reach> = {}) {
    if constexpr (!detail::is_default_atomic<Order, Reach>) detail::lanewise_atomic_scope(Reach);
    constexpr int on_failure = Order == __ATOMIC_RELEASE   ? __ATOMIC_RELAXED
                               : Order == __ATOMIC_ACQ_REL ? __ATOMIC_ACQUIRE
                                                           : Order;
    __atomic_compare_exchange(&element, &expected, &desired, false, Order, on_failure);
    return expected;
}

/// As std::atomic_thread_fence. With no arguments it is CUDA's `__threadfence()`.
template <int Order = __ATOMIC_SEQ_CST, detail::Scope Reach = detail::Scope::device>
void atomic_fence(detail::OrderTag<Order> = {}, detail::ScopeTag<Reach> = {}) {
    detail::lanewise_atomic_scope(Reach);
    __atomic_thread_fence(Order);
}

}  // namespace lanewise
