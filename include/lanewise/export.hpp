#pragma once
// Kernels for other hosts, such as CuPy or the driver API. `lanewise inspect FILE --emit ptx` writes a file's exported
// kernels as one module of PTX, which needs nothing of Lanewise's at run time.
//
//     void twice(float* values, unsigned count) {
//         const unsigned i = cuda::block_index().x * cuda::block_size().x + cuda::thread_index().x;
//         if (i < count) values[i] *= 2;
//     }
//     LW_EXPORT_KERNEL(twice);

#include <lanewise/cuda.hpp>
#include <lanewise/detail/exporter.hpp>
#include <lanewise/view.hpp>

#include <cstddef>

namespace lanewise::cuda {

// CUDA's threadIdx, blockIdx, blockDim and gridDim.
inline Dim3 thread_index() { return LW_DETAIL_READ_XYZ("tid"); }
inline Dim3 block_index() { return LW_DETAIL_READ_XYZ("ctaid"); }
inline Dim3 block_size() { return LW_DETAIL_READ_XYZ("ntid"); }
inline Dim3 grid_size() { return LW_DETAIL_READ_XYZ("nctaid"); }

/// A bounds-checked view of the `count` elements at `first`, in a kernel.
template <class T>
Slice<T> slice_of(T* first, std::size_t count) {
    return detail::Maker::make<Slice<T>>(first, count);
}

}  // namespace lanewise::cuda

/// `LW_EXPORT_KERNEL(add);` exports the function `add` under that name, and `LW_EXPORT_KERNEL(add_f32, add<float>);`
/// under another. Its parameters are pointers and plain values. A `Group<N>` may come before them: it is no parameter
/// in the PTX, and asks for blocks of `N` threads, of any shape. A failed check ends as CUDA's `assert` does.
#define LW_EXPORT_KERNEL(name, ...) LW_DETAIL_EXPORT(name, LW_DETAIL_EXPORTER(__VA_OPT__((__VA_ARGS__), ) name, ))

#define LW_DETAIL_EXPORTER(function, ...) ::lanewise::detail::Exporter<function>
#define LW_DETAIL_EXPORT(name, ...)                                                               \
    [[gnu::used]] static void lw_export_##name() {                                                \
        ::lanewise::detail::lanewise_export(#name, &__VA_ARGS__::entry, &__VA_ARGS__::signature); \
    }                                                                                             \
    static_assert(true)
