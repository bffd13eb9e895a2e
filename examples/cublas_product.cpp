// Multiplies matrices with cuBLAS, between two kernels of ours, on one stream and with no copy.
//
// cuBLAS is opened at run time, so that this builds without a CUDA toolkit. With one, include <cublas_v2.h> and link
// it: the handles have its types.

#include <lanewise/lanewise.hpp>
#include <lanewise/raw/cuda.hpp>

#include <dlfcn.h>

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

namespace lw = lanewise;

struct Cublas {
    int (*create)(void** handle);
    int (*destroy)(void* handle);
    int (*set_stream)(void* handle, CUstream_st* stream);
    int (*sgemm)(void* handle, int transpose_a, int transpose_b, int m, int n, int k, const float* alpha,
                 const float* a, int a_stride, const float* b, int b_stride, const float* beta, float* c, int c_stride);
};

lw::Result<Cublas> open_cublas() {
    for (const char* name : {"libcublas.so", "libcublas.so.13", "libcublas.so.12", "libcublas.so.11",
                             "/usr/local/cuda/lib64/libcublas.so"}) {
        void* library = dlopen(name, RTLD_NOW);
        if (library == nullptr) continue;
        const auto bind = [&]<class Function>(Function& function, const char* symbol) {
            function = reinterpret_cast<Function>(dlsym(library, symbol));
            return function != nullptr;
        };
        Cublas cublas{};
        if (bind(cublas.create, "cublasCreate_v2") && bind(cublas.destroy, "cublasDestroy_v2") &&
            bind(cublas.set_stream, "cublasSetStream_v2") && bind(cublas.sgemm, "cublasSgemm_v2")) {
            return cublas;
        }
    }
    return std::unexpected(
        lw::Error(lw::ErrorKind::not_found, "there is no cuBLAS; put libcublas.so's folder in LD_LIBRARY_PATH"));
}

lw::Result<void> check(int status, const std::string& call) {
    if (status == 0) return {};
    return std::unexpected(lw::Error(lw::ErrorKind::driver, call + " failed with status " + std::to_string(status)));
}

constexpr int size = 256;

/// Small whole numbers, so that the product is exact.
float element(int index) { return static_cast<float>(index % 7 - 3); }

lw::Result<void> multiply() {
    const lw::Device gpu = LW_TRY(lw::Device::open("cuda"));
    const Cublas cublas = LW_TRY(open_cublas());
    const lw::Stream stream = LW_TRY(gpu.create_stream());
    const auto a = LW_TRY(gpu.alloc<float>(size * size));
    const auto square = LW_TRY(gpu.alloc<float>(size * size));

    LW_TRY(lw::raw::cuda_handle(gpu));  // cuBLAS takes the calling thread's device.
    void* handle = nullptr;
    LW_TRY(check(cublas.create(&handle), "cublasCreate"));
    const std::unique_ptr<void, int (*)(void*)> owner(handle, cublas.destroy);
    LW_TRY(check(cublas.set_stream(handle, LW_TRY(lw::raw::cuda_handle(stream))), "cublasSetStream"));
    const float* factor = LW_TRY(lw::raw::cuda_handle(a));
    float* product = LW_TRY(lw::raw::cuda_handle(square));
    const float one = 1;
    const float zero = 0;

    LW_TRY(stream.launch(a.size(), [](lw::Index i, lw::Disjoint<float> out) { out[i] = element(i); }, a));
    LW_TRY(check(cublas.sgemm(handle, 0, 0, size, size, size, &one, factor, size, factor, size, &zero, product, size),
                 "cublasSgemm"));
    LW_TRY(stream.launch(square.size(), [](lw::Index i, lw::Disjoint<float> out) { out[i] += 1; }, square));
    const std::vector<float> found = LW_TRY(square.read());

    for (int i = 0; i < size * size; ++i) {
        float expected = 1;
        for (int k = 0; k < size; ++k) expected += element(i / size * size + k) * element(k * size + i % size);
        if (found[i] == expected) continue;
        return std::unexpected(lw::Error(lw::ErrorKind::kernel_fault, "element " + std::to_string(i) + " is wrong"));
    }
    std::printf("cuBLAS squared a matrix of %d by %d on %s, and the host agrees\n", size, size,
                gpu.info().name.c_str());
    return {};
}

int main() {
    const lw::Result<void> outcome = multiply();
    if (outcome) return 0;
    std::fprintf(stderr, "%s\n", outcome.error().message().c_str());
    constexpr int nothing_to_run_on = 4;
    return outcome.error().kind() == lw::ErrorKind::not_found ? nothing_to_run_on : 1;
}
