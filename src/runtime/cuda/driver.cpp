#include "runtime/cuda/driver.hpp"

#include "message/message.hpp"
#include "runtime/host/system.hpp"

#include <utility>

namespace lanewise::cuda {
namespace {

/// The first release with every function that is required.
constexpr int oldest_driver = 11040;

const Result<Api>* replacement = nullptr;

/// Returns the name of a required symbol that is missing, or null.
const char* bind_symbols(Api& api, void* (*find)(void*, const char*), void* library) {
    const char* missing = nullptr;
    const auto bind = [&]<class Function>(Function& function, const char* name) {
        function = reinterpret_cast<Function>(find(library, name));
        return function != nullptr;
    };
    bind(api.cuLaunchKernelEx, "cuLaunchKernelEx");
    bind(api.cuTensorMapEncodeTiled, "cuTensorMapEncodeTiled");
    bind(api.cuTensorMapEncodeIm2col, "cuTensorMapEncodeIm2col");
#define LW_REQUIRE(name) \
    if (!bind(api.name, #name)) missing = #name
    LW_REQUIRE(cuInit);
    LW_REQUIRE(cuDriverGetVersion);
    LW_REQUIRE(cuGetErrorName);
    LW_REQUIRE(cuGetErrorString);
    LW_REQUIRE(cuDeviceGetCount);
    LW_REQUIRE(cuDeviceGet);
    LW_REQUIRE(cuDeviceGetName);
    LW_REQUIRE(cuDeviceGetAttribute);
    LW_REQUIRE(cuDeviceTotalMem_v2);
    LW_REQUIRE(cuDevicePrimaryCtxRetain);
    LW_REQUIRE(cuCtxGetCurrent);
    LW_REQUIRE(cuCtxSetCurrent);
    LW_REQUIRE(cuCtxEnablePeerAccess);
    LW_REQUIRE(cuMemGetInfo_v2);
    LW_REQUIRE(cuMemAlloc_v2);
    LW_REQUIRE(cuMemFree_v2);
    LW_REQUIRE(cuMemHostAlloc);
    LW_REQUIRE(cuMemHostGetDevicePointer_v2);
    LW_REQUIRE(cuMemFreeHost);
    LW_REQUIRE(cuPointerGetAttributes);
    LW_REQUIRE(cuMemsetD8Async);
    LW_REQUIRE(cuMemcpyHtoDAsync_v2);
    LW_REQUIRE(cuMemcpyDtoHAsync_v2);
    LW_REQUIRE(cuMemcpyDtoDAsync_v2);
    LW_REQUIRE(cuMemcpyPeerAsync);
    LW_REQUIRE(cuModuleLoadDataEx);
    LW_REQUIRE(cuModuleUnload);
    LW_REQUIRE(cuModuleGetFunction);
    LW_REQUIRE(cuFuncGetAttribute);
    LW_REQUIRE(cuFuncSetAttribute);
    LW_REQUIRE(cuLaunchKernel);
    LW_REQUIRE(cuLaunchCooperativeKernel);
    LW_REQUIRE(cuOccupancyMaxActiveBlocksPerMultiprocessor);
    LW_REQUIRE(cuStreamCreate);
    LW_REQUIRE(cuStreamDestroy_v2);
    LW_REQUIRE(cuStreamGetCtx);
    LW_REQUIRE(cuStreamQuery);
    LW_REQUIRE(cuStreamSynchronize);
    LW_REQUIRE(cuStreamWaitEvent);
    LW_REQUIRE(cuEventCreate);
    LW_REQUIRE(cuEventDestroy_v2);
    LW_REQUIRE(cuEventRecord);
    LW_REQUIRE(cuEventQuery);
    LW_REQUIRE(cuEventElapsedTime);
    LW_REQUIRE(cuStreamBeginCapture_v2);
    LW_REQUIRE(cuStreamEndCapture);
    LW_REQUIRE(cuGraphDestroy);
    LW_REQUIRE(cuGraphInstantiateWithFlags);
    LW_REQUIRE(cuGraphExecDestroy);
    LW_REQUIRE(cuGraphUpload);
    LW_REQUIRE(cuGraphLaunch);
#undef LW_REQUIRE
    return missing;
}

Result<Api> load_driver() {
    const Result<void*> library = host::open_library(host::cuda_library);
    if (library) return bind_driver(host::find_symbol, *library);
    return failure(ErrorKind::not_found, "cuda: there is no NVIDIA driver ({}); install it, or use the cpu device",
                   library.error().message());
}

}  // namespace

const Result<Api>& driver() {
    if (replacement != nullptr) return *replacement;
    static const Result<Api>& loaded = *new Result<Api>(load_driver());
    return loaded;
}

void replace_driver(const Api& api) { replacement = new Result<Api>(api); }

Result<Api> bind_driver(void* (*find)(void*, const char*), void* library) {
    Api api{};
    if (const char* missing = bind_symbols(api, find, library)) {
        return failure(ErrorKind::unsupported,
                       "cuda: the NVIDIA driver serves CUDA {} and lacks {}, but {} or later is needed; "
                       "update the driver, or use the cpu device",
                       release_name(driver_version(api)), missing, release_name(oldest_driver));
    }
    const Status status = api.cuInit(0);
    if (status == Status::no_device) {
        return failure(ErrorKind::not_found,
                       "cuda: the NVIDIA driver sees no GPU; check CUDA_VISIBLE_DEVICES, or use the cpu device");
    }
    if (status != Status::success) {
        return failure(ErrorKind::driver,
                       "cuda: the NVIDIA driver did not start: {}; check that nvidia-smi works, or use the cpu device",
                       describe(api, status));
    }
    return api;
}

int driver_version(const Api& api) {
    int version = 0;
    if (api.cuDriverGetVersion != nullptr) api.cuDriverGetVersion(&version);
    return version;
}

std::string release_name(int version) { return text("{}.{}", version / 1000, version % 1000 / 10); }

std::string describe(const Api& api, Status status) {
    const char* name = nullptr;
    const char* description = nullptr;
    api.cuGetErrorName(status, &name);
    api.cuGetErrorString(status, &description);
    if (name == nullptr || description == nullptr) return text("error {}", std::to_underlying(status));
    return text("{} ({})", name, description);
}

}  // namespace lanewise::cuda
