#pragma once
// The part of the CUDA driver API that is used, declared here so that no toolkit is needed to build or to run.
// Each layout and number is part of the driver's binary interface.

#include <cstddef>
#include <cstdint>

namespace lanewise::cuda {

/// CUresult.
enum class Status : unsigned {
    success = 0,
    invalid_value = 1,
    out_of_memory = 2,
    deinitialized = 4,
    no_device = 100,
    invalid_context = 201,
    no_binary_for_gpu = 209,
    ecc_uncorrectable = 214,
    invalid_ptx = 218,
    nvlink_uncorrectable = 220,
    unsupported_ptx_version = 222,
    contained = 226,
    invalid_handle = 400,
    not_ready = 600,
    illegal_address = 700,
    launch_timeout = 702,
    context_is_destroyed = 709,
    assert_failed = 710,
    hardware_stack_error = 714,
    illegal_instruction = 715,
    misaligned_address = 716,
    invalid_address_space = 717,
    invalid_pc = 718,
    launch_failed = 719,
    tensor_memory_leak = 721,
};

using DeviceHandle = int;
using Address = unsigned long long;
using ContextHandle = struct OpaqueContext*;
using ModuleHandle = struct OpaqueModule*;
using FunctionHandle = struct OpaqueFunction*;
using StreamHandle = struct OpaqueStream*;
using EventHandle = struct OpaqueEvent*;
using GraphHandle = struct OpaqueGraph*;
using ExecutableGraphHandle = struct OpaqueExecutableGraph*;

enum class DeviceAttribute : unsigned {
    multiprocessor_count = 16,
    compute_capability_major = 75,
    compute_capability_minor = 76,
    max_shared_memory_per_block_optin = 97,
};
enum class FunctionAttribute : unsigned {
    max_threads_per_block = 0,
    shared_size_bytes = 1,
    max_dynamic_shared_size_bytes = 8,
};
enum class PointerAttribute : unsigned {
    memory_type = 2,
    is_managed = 8,
    device_ordinal = 9,
    range_start = 11,
    range_size = 12,
};
enum class JitOption : unsigned { error_log_buffer = 5, error_log_buffer_size_bytes = 6, generate_line_info = 13 };
/// CUtensorMapDataType. The copy engine only moves bytes, so a type of each size serves.
enum class TensorElement : unsigned { uint8 = 0, uint16 = 1, uint32 = 2, uint64 = 4 };
enum class CaptureMode : unsigned { relaxed = 2 };
enum class LaunchAttributeId : unsigned { programmatic_stream_serialization = 6 };

inline constexpr unsigned stream_non_blocking = 1;
inline constexpr unsigned event_disable_timing = 2;
inline constexpr unsigned host_alloc_device_map = 2;
inline constexpr unsigned memory_type_device = 2;

/// CUlaunchAttribute, whose value is a union of 64 bytes.
struct LaunchAttribute {
    LaunchAttributeId id;
    alignas(8) int value;
    char rest_of_value[60];
};

/// CUlaunchConfig.
struct LaunchConfig {
    unsigned grid[3];
    unsigned block[3];
    unsigned shared_bytes;
    StreamHandle stream;
    LaunchAttribute* attributes;
    unsigned attribute_count;
};

/// Each member has the name of its symbol.
struct Api {
    Status (*cuInit)(unsigned flags);
    Status (*cuDriverGetVersion)(int* version);
    Status (*cuGetErrorName)(Status status, const char** name);
    Status (*cuGetErrorString)(Status status, const char** description);

    Status (*cuDeviceGetCount)(int* count);
    Status (*cuDeviceGet)(DeviceHandle* device, int ordinal);
    Status (*cuDeviceGetName)(char* name, int length, DeviceHandle device);
    Status (*cuDeviceGetAttribute)(int* value, DeviceAttribute attribute, DeviceHandle device);
    Status (*cuDeviceTotalMem_v2)(std::size_t* bytes, DeviceHandle device);
    Status (*cuDevicePrimaryCtxRetain)(ContextHandle* context, DeviceHandle device);
    Status (*cuCtxGetCurrent)(ContextHandle* context);
    Status (*cuCtxSetCurrent)(ContextHandle context);
    Status (*cuCtxEnablePeerAccess)(ContextHandle peer, unsigned flags);

    Status (*cuMemGetInfo_v2)(std::size_t* free, std::size_t* total);
    Status (*cuMemAlloc_v2)(Address* address, std::size_t bytes);
    Status (*cuMemFree_v2)(Address address);
    Status (*cuMemHostAlloc)(void** block, std::size_t bytes, unsigned flags);
    Status (*cuMemHostGetDevicePointer_v2)(Address* address, void* block, unsigned flags);
    Status (*cuMemFreeHost)(void* block);
    Status (*cuPointerGetAttributes)(unsigned count, PointerAttribute* attributes, void** values, Address address);
    Status (*cuMemsetD8Async)(Address to, unsigned char value, std::size_t bytes, StreamHandle stream);
    Status (*cuMemcpyHtoDAsync_v2)(Address to, const void* from, std::size_t bytes, StreamHandle stream);
    Status (*cuMemcpyDtoHAsync_v2)(void* to, Address from, std::size_t bytes, StreamHandle stream);
    Status (*cuMemcpyDtoDAsync_v2)(Address to, Address from, std::size_t bytes, StreamHandle stream);
    Status (*cuMemcpyPeerAsync)(Address to, ContextHandle to_context, Address from, ContextHandle from_context,
                                std::size_t bytes, StreamHandle stream);

    Status (*cuModuleLoadDataEx)(ModuleHandle* module, const void* image, unsigned option_count, JitOption* options,
                                 void** values);
    Status (*cuModuleUnload)(ModuleHandle module);
    Status (*cuModuleGetFunction)(FunctionHandle* function, ModuleHandle module, const char* name);
    Status (*cuFuncGetAttribute)(int* value, FunctionAttribute attribute, FunctionHandle function);
    Status (*cuFuncSetAttribute)(FunctionHandle function, FunctionAttribute attribute, int value);
    Status (*cuLaunchKernel)(FunctionHandle function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                             unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                             StreamHandle stream, void** parameters, void** extra);
    Status (*cuLaunchCooperativeKernel)(FunctionHandle function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                        StreamHandle stream, void** parameters);
    Status (*cuOccupancyMaxActiveBlocksPerMultiprocessor)(int* blocks, FunctionHandle function, int threads,
                                                          std::size_t shared_bytes);
    /// Null in the oldest drivers, which serve no GPU that needs it.
    Status (*cuLaunchKernelEx)(const LaunchConfig* config, FunctionHandle function, void** parameters, void** extra);
    /// Null before CUDA 12.0, and so in no driver that loads PTX for Hopper's tensor copy engine.
    Status (*cuTensorMapEncodeTiled)(void* map, TensorElement element, unsigned rank, Address first,
                                     const std::uint64_t* extents, const std::uint64_t* byte_strides,
                                     const unsigned* box, const unsigned* element_strides, unsigned interleave,
                                     unsigned swizzle, unsigned l2_promotion, unsigned fill);
    Status (*cuTensorMapEncodeIm2col)(void* map, TensorElement element, unsigned rank, Address first,
                                      const std::uint64_t* extents, const std::uint64_t* byte_strides,
                                      const int* lower_corner, const int* upper_corner, unsigned channels,
                                      unsigned pixels, const unsigned* element_strides, unsigned interleave,
                                      unsigned swizzle, unsigned l2_promotion, unsigned fill);

    Status (*cuStreamCreate)(StreamHandle* stream, unsigned flags);
    Status (*cuStreamDestroy_v2)(StreamHandle stream);
    Status (*cuStreamGetCtx)(StreamHandle stream, ContextHandle* context);
    Status (*cuStreamQuery)(StreamHandle stream);
    Status (*cuStreamSynchronize)(StreamHandle stream);
    Status (*cuStreamWaitEvent)(StreamHandle stream, EventHandle event, unsigned flags);

    Status (*cuEventCreate)(EventHandle* event, unsigned flags);
    Status (*cuEventDestroy_v2)(EventHandle event);
    Status (*cuEventRecord)(EventHandle event, StreamHandle stream);
    Status (*cuEventQuery)(EventHandle event);
    Status (*cuEventElapsedTime)(float* milliseconds, EventHandle start, EventHandle end);

    Status (*cuStreamBeginCapture_v2)(StreamHandle stream, CaptureMode mode);
    Status (*cuStreamEndCapture)(StreamHandle stream, GraphHandle* graph);
    Status (*cuGraphDestroy)(GraphHandle graph);
    Status (*cuGraphInstantiateWithFlags)(ExecutableGraphHandle* executable, GraphHandle graph,
                                          unsigned long long flags);
    Status (*cuGraphExecDestroy)(ExecutableGraphHandle executable);
    Status (*cuGraphUpload)(ExecutableGraphHandle executable, StreamHandle stream);
    Status (*cuGraphLaunch)(ExecutableGraphHandle executable, StreamHandle stream);
};

}  // namespace lanewise::cuda
