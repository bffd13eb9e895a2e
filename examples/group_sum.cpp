// Sums numbers with groups of threads, shared memory, a barrier and an atomic.

#include <lanewise/lanewise.hpp>

#include <cstdint>
#include <cstdio>
#include <numeric>
#include <vector>

namespace lw = lanewise;

constexpr std::uint32_t group_size = 256;

/// Each group folds its part of `values` in half until one number is left, and adds that to the total.
void sum(lw::Group<group_size> group, lw::Slice<const std::uint32_t> values, lw::Slice<std::uint32_t> total) {
    const lw::Slice<std::uint32_t> partial = group.shared<std::uint32_t, group_size>();
    const std::uint32_t own = group.local_id();
    partial[own] = group.global_id() < values.size() ? values[group.global_id()] : 0;

    for (std::uint32_t half = group_size / 2; half > 0; half /= 2) {
        group.barrier();
        if (own < half) partial[own] += partial[own + half];
    }
    if (own == 0) lw::atomic_add(total[0], partial[0]);
}

lw::Result<void> sum_numbers() {
    std::vector<std::uint32_t> numbers(90'000);
    std::ranges::iota(numbers, 1U);

    const lw::Device device = LW_TRY(lw::Device::open());
    const auto values = LW_TRY(device.upload(numbers));
    const auto total = LW_TRY(device.alloc<std::uint32_t>(1));

    const lw::Groups<group_size> groups{(values.size() + group_size - 1) / group_size};
    LW_TRY(device.launch(groups, lw::kernel<sum>, values, total));
    const std::vector<std::uint32_t> result = LW_TRY(total.read());

    std::printf("1 + 2 + ... + %zu = %u on %s\n", numbers.size(), result[0], device.info().name.c_str());
    return {};
}

int main() {
    const lw::Result<void> outcome = sum_numbers();
    if (!outcome) std::fprintf(stderr, "%s\n", outcome.error().message().c_str());
    return outcome ? 0 : 1;
}
