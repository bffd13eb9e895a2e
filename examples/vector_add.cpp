// Adds two vectors on the best device present. Try it with `lanewise run examples/vector_add.cpp`.

#include <lanewise/lanewise.hpp>

#include <cstdio>
#include <vector>

namespace lw = lanewise;

/// Runs once for each index. `Disjoint` lets a thread write its own element only, so the kernel cannot race.
void add(lw::Index i, lw::Slice<const float> a, lw::Slice<const float> b, lw::Disjoint<float> sum) {
    sum[i] = a[i] + b[i];
}

lw::Result<void> add_vectors() {
    const lw::Device device = LW_TRY(lw::Device::open());
    const auto a = LW_TRY(device.upload(std::vector{1.F, 2.F, 3.F, 4.F}));
    const auto b = LW_TRY(device.upload(std::vector{10.F, 20.F, 30.F, 40.F}));
    const auto sum = LW_TRY(device.alloc<float>(a.size()));

    LW_TRY(device.launch(sum.size(), lw::kernel<add>, a, b, sum));
    const std::vector<float> result = LW_TRY(sum.read());

    std::printf("[1 2 3 4] + [10 20 30 40] = [%g %g %g %g] on %s\n", result[0], result[1], result[2], result[3],
                device.info().name.c_str());
    return {};
}

int main() {
    const lw::Result<void> outcome = add_vectors();
    if (!outcome) std::fprintf(stderr, "%s\n", outcome.error().message().c_str());
    return outcome ? 0 : 1;
}
