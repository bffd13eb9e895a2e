#pragma once
// The structures of DLPack 1, which Python's array libraries hand each other in capsules.

#include <cstdint>

namespace lanewise::python::dlpack {

inline constexpr std::int32_t cpu = 1, cuda = 2, cuda_host = 3, cuda_managed = 13, webgpu = 15;
inline constexpr std::uint8_t signed_code = 0, unsigned_code = 1, float_code = 2, bfloat_code = 4, complex_code = 5,
                              bool_code = 6;
inline constexpr std::uint64_t read_only_flag = 1;

struct Type {
    std::uint8_t code, bits;
    std::uint16_t lanes = 1;
    bool operator==(const Type&) const = default;
};

struct Tensor {
    void* data;
    std::int32_t device_type, device_id;
    std::int32_t rank;
    Type type;
    std::int64_t *shape, *strides;  ///< With no strides, it has no gaps.
    std::uint64_t byte_offset;
};

/// What came before versions.
struct Managed {
    static constexpr const char* name = "dltensor";
    static constexpr const char* used_name = "used_dltensor";
    Tensor tensor;
    void* context;
    void (*deleter)(Managed*);
};

struct Versioned {
    static constexpr const char* name = "dltensor_versioned";
    static constexpr const char* used_name = "used_dltensor_versioned";
    std::uint32_t major = 1, minor = 0;
    void* context;
    void (*deleter)(Versioned*);
    std::uint64_t flags;
    Tensor tensor;
};

inline constexpr auto give_back = [](auto* managed) {
    if (managed->deleter != nullptr) managed->deleter(managed);
};

/// What a type's `__dlpack_c_exchange_api__` holds. Each function gives 0, or sets a Python exception.
struct Exchange {
    static constexpr const char* name = "dlpack_exchange_api";
    std::uint32_t major, minor;
    void *older, *allocate;
    int (*lend)(void* object, Versioned** out);
    void *take, *view;
    int (*current_stream)(std::int32_t device_type, std::int32_t device_id, void** out);
};

}  // namespace lanewise::python::dlpack
