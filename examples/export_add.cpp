// A kernel for other hosts. This writes PTX that CuPy or the driver API loads, with nothing of Lanewise's at run time:
//
//     lanewise inspect examples/export_add.cpp --emit ptx --arch sm_75 -o add.ptx

#include <lanewise/export.hpp>

namespace cuda = lanewise::cuda;

void add(const float* a, const float* b, float* sum, int count) {
    const auto i = static_cast<int>(cuda::block_index().x * cuda::block_size().x + cuda::thread_index().x);
    if (i < count) sum[i] = a[i] + b[i];
}
LW_EXPORT_KERNEL(add);
