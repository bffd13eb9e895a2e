// Kernels that compile, for tests of the driver.

#include "launcher.hpp"

#include <lanewise/kernel.hpp>
#include <lanewise/ptx.hpp>

#include <array>

void copy(Index i, Slice<int> y) { y[i] = y[0]; }
constexpr auto* choose = +[](int first, int /*second*/) { return first; };

struct Lookup {
    std::array<int, 64> table;
    void operator()(Index i, Slice<int> y) const { y[i] = choose(table[i % 64], 1); }
};

void hopper(Index i, Slice<int> y) {
    target::only<target::Feature::sm_90>();
    y[i] = ptx<"mov.u32 %0, %clusterid.x;", int>();
}

void launch_all(detail::StreamState& stream) {  // NOLINTBEGIN(bugprone-unused-return-value): never run.
    (void)detail::launch(stream, 1, kernel<copy>, Numbers{});
    (void)detail::launch(stream, 1, Lookup{}, Numbers{});
    (void)detail::launch(stream, 1, kernel<hopper>, Numbers{});
    (void)detail::launch(stream, 1, [](Index i, Slice<int> y) { y[i] = ptx<"mov.u32 %0, 1;", int>(); }, Numbers{});
}  // NOLINTEND(bugprone-unused-return-value)
