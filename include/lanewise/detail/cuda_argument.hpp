#pragma once
// What a launch of loaded PTX hands the runtime for each argument.

#include <lanewise/detail/cuda_kind.hpp>
#include <lanewise/detail/launch.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace lanewise::detail {

class CudaFunction;
/// For a host that knows a launch's arguments only at run time.
struct CudaInternals;

struct CudaArgument {
    CudaKind kind;
    std::size_t bytes;
    const void* value;  ///< Null for a buffer.
    Region buffer;
};

template <class T>
CudaArgument cuda_argument(const T& argument) {
    if constexpr (DeviceMemory<T>) {
        return {CudaKind::pointer, sizeof(std::uint64_t), nullptr, region_of(argument)};
    } else if constexpr (std::is_null_pointer_v<T>) {
        static constexpr std::uint64_t no_address = 0;
        return {CudaKind::pointer, sizeof no_address, &no_address, {}};
    } else {
        static_assert(!std::is_pointer_v<T> && !std::is_array_v<T>,
                      "pass a buffer, not a pointer; raw::adopt_cuda_memory makes one of a device pointer");
        static_assert(Plain<T>, "a kernel's arguments are buffers and plain values; upload a container first");
        return {cuda_kind<T>, sizeof(T), __builtin_addressof(argument), {}};
    }
}

}  // namespace lanewise::detail
