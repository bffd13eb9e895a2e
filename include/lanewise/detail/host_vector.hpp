#pragma once
// Makes the vector that a read returns, for any element type.

#include <lanewise/result.hpp>

#include <cstddef>
#include <type_traits>
#include <vector>

namespace lanewise::detail {

Error out_of_host_memory(std::size_t bytes);

/// Calls `make`, which returns a Result and allocates about `bytes`, and turns a failure to allocate into an error.
template <class Make>
auto catch_out_of_memory([[maybe_unused]] std::size_t bytes, Make make) -> decltype(make()) {
#ifdef __cpp_exceptions
    try {
        return make();
    } catch (const std::bad_alloc&) {
        return std::unexpected(out_of_host_memory(bytes));
    }
#else
    return make();
#endif
}

/// `count` elements whose bytes `fill(void*)` writes.
template <class T, class Fill>
Result<std::vector<T>> filled_vector(std::size_t count, Fill fill) {
    return catch_out_of_memory(count * sizeof(T), [&]() -> Result<std::vector<T>> {
        if constexpr (std::is_same_v<T, bool>) {
            std::vector<unsigned char> bytes(count);
            LW_TRY(fill(bytes.data()));
            return std::vector<bool>(bytes.begin(), bytes.end());
        } else {
            // Copies of a zeroed element, because `T` may have no default constructor.
            alignas(T) static constexpr std::byte zeros[sizeof(T)] = {};
            std::vector<T> values(count, *reinterpret_cast<const T*>(zeros));
            LW_TRY(fill(values.data()));
            return values;
        }
    });
}

}  // namespace lanewise::detail
