#pragma once
// Atomic operations on an element of a buffer or of shared memory.
// Each returns the element's old value. They are relaxed: they order no other access.

#include <concepts>
#include <type_traits>

namespace lanewise {

namespace detail {

template <class T>
concept AtomicInteger = std::integral<T> && !std::is_const_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);
template <class T>
concept AtomicNumber = AtomicInteger<T> || std::same_as<T, float> || std::same_as<T, double>;

}  // namespace detail

template <detail::AtomicNumber T>
T atomic_add(T& element, std::type_identity_t<T> value) {
    return __atomic_fetch_add(&element, value, __ATOMIC_RELAXED);
}

template <detail::AtomicNumber T>
T atomic_sub(T& element, std::type_identity_t<T> value) {
    return __atomic_fetch_sub(&element, value, __ATOMIC_RELAXED);
}

template <detail::AtomicNumber T>
T atomic_min(T& element, std::type_identity_t<T> value) {
    return __atomic_fetch_min(&element, value, __ATOMIC_RELAXED);
}

template <detail::AtomicNumber T>
T atomic_max(T& element, std::type_identity_t<T> value) {
    return __atomic_fetch_max(&element, value, __ATOMIC_RELAXED);
}

template <detail::AtomicInteger T>
T atomic_and(T& element, std::type_identity_t<T> value) {
    return __atomic_fetch_and(&element, value, __ATOMIC_RELAXED);
}

template <detail::AtomicInteger T>
T atomic_or(T& element, std::type_identity_t<T> value) {
    return __atomic_fetch_or(&element, value, __ATOMIC_RELAXED);
}

template <detail::AtomicInteger T>
T atomic_xor(T& element, std::type_identity_t<T> value) {
    return __atomic_fetch_xor(&element, value, __ATOMIC_RELAXED);
}

template <detail::AtomicNumber T>
T atomic_exchange(T& element, std::type_identity_t<T> value) {
    T old;
    __atomic_exchange(&element, &value, &old, __ATOMIC_RELAXED);
    return old;
}

/// Stores `desired` if the element has the bits of `expected`.
template <detail::AtomicNumber T>
T atomic_compare_exchange(T& element, std::type_identity_t<T> expected, std::type_identity_t<T> desired) {
    __atomic_compare_exchange(&element, &expected, &desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
}

}  // namespace lanewise
