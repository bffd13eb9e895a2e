#pragma once
// C++ types as the parameters of a CUDA kernel that has no argument block: one that is loaded, or exported.

#include <cstdint>
#include <type_traits>

namespace lanewise::detail {

/// Of all of a kernel's parameters, since CUDA 12.1.
inline constexpr std::uint32_t most_cuda_parameter_bytes = 32'764;

/// `bytes` is a struct, or any other value whose kind is not known.
enum class CudaKind : std::uint32_t { pointer, integer, floating, bytes };

template <class T>
inline constexpr CudaKind cuda_kind = std::is_pointer_v<T> || std::is_null_pointer_v<T> ? CudaKind::pointer
                                      : std::is_integral_v<T> || std::is_enum_v<T>      ? CudaKind::integer
                                      : std::is_floating_point_v<T>                     ? CudaKind::floating
                                                                                        : CudaKind::bytes;

/// A parameter of an exported kernel, as the compiler reads it.
struct ExportedParameter {
    CudaKind kind;
    std::uint32_t bytes;
    std::uint32_t alignment;
};

}  // namespace lanewise::detail
