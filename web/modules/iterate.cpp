// clang-format off: the page shows this file in a narrow column.
#include <lanewise/lanewise.hpp>

using namespace lanewise;

// An ordinary function. Each index is a thread.
void iterate(Index i, unsigned iterations,
             Disjoint<float> values) {
    float x = values[i];
    for (unsigned k = 0; k < iterations; ++k) {
        x = x * 0.999f + 0.001f;
    }
    values[i] = x;
}

// Up to the GPU, through the kernel, and back.
Task<Result<std::vector<float>>> iterate_on(
    Device gpu, std::vector<float> values,
    unsigned iterations) {
    auto x = LW_CO_TRY(gpu.upload(values));
    LW_CO_TRY(gpu.launch(x.size(), kernel<iterate>,
                         iterations, x));
    co_return co_await x.read_async();
}
