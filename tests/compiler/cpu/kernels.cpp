// Kernels whose machine code assembly_test.cpp reads.

#include <lanewise/lanewise.hpp>

#include <immintrin.h>

namespace lw = lanewise;

using Input = lw::Slice<const float>;
using Output = lw::Slice<float>;

void add_vectors(lw::Index i, Input x, Input y, lw::Disjoint<float> sum) { sum[i] = x[i] + y[i]; }

template <bool Unrolls>
void multiply(lw::Group<256> group, Input left, Input right, Output product, std::uint32_t n) {
    const auto rows = group.shared<float, 256>();
    const auto columns = group.shared<float, 256>();
    const std::uint32_t x = group.local_id() % 16;
    const std::uint32_t y = group.local_id() / 16;
    const std::uint32_t row = group.id() / (n / 16) * 16 + y;
    const std::uint32_t column = group.id() % (n / 16) * 16 + x;
    float sum = 0;
    for (std::uint32_t start = 0; start < n; start += 16) {
        rows[y * 16 + x] = left[row * n + start + x];
        columns[y * 16 + x] = right[(start + y) * n + column];
        group.barrier();
        if constexpr (Unrolls) {
            LW_UNROLL
            for (std::uint32_t k = 0; k < 16; ++k) sum += rows[y * 16 + k] * columns[k * 16 + x];
        } else {
            for (std::uint32_t k = 0; k < 16; ++k) sum += rows[y * 16 + k] * columns[k * 16 + x];
        }
        group.barrier();
    }
    product[row * n + column] = sum;
}

void multiply_rolled(lw::Group<256> group, Input left, Input right, Output product, std::uint32_t n) {
    multiply<false>(group, left, right, product, n);
}

void multiply_unrolled(lw::Group<256> group, Input left, Input right, Output product, std::uint32_t n) {
    multiply<true>(group, left, right, product, n);
}

void round_to_half(lw::Index i, lw::Disjoint<float> x) { x[i] = lw::half(x[i]); }

[[gnu::target("avx2")]] void multiply_bytes(float* data) {
    auto* vectors = reinterpret_cast<__m256i*>(data);
    vectors[0] = _mm256_maddubs_epi16(vectors[0], vectors[1]);
}

void use_intrinsic(lw::Group<1> group, Output x) {
    if (lw::target::has(lw::target::Feature::avx2)) multiply_bytes(x.unchecked().data() + group.id() * 16);
}

void count_in_shared(lw::Group<64> group, Output x) {
    const auto count = group.shared<std::uint32_t, 1>();
    if (group.local_id() == 0) count[0] = 0;
    group.barrier();
    x[group.global_id()] = static_cast<float>(lw::atomic_add(count[0], 1));
}

void count_in_buffer(lw::Index /*i*/, Output x) { lw::atomic_add(x[0], 1); }

lw::Result<void> launch_all(const lw::Device& device, const lw::Buffer<float>& x, const lw::Buffer<float>& y,
                            std::uint32_t n) {
    LW_TRY(device.launch(n, lw::kernel<add_vectors>, x, x, y));
    LW_TRY(device.launch(lw::Groups<256>{n}, lw::kernel<multiply_rolled>, x, x, y, n));
    LW_TRY(device.launch(lw::Groups<256>{n}, lw::kernel<multiply_unrolled>, x, x, y, n));
    LW_TRY(device.launch(n, lw::kernel<round_to_half>, x));
    LW_TRY(device.launch(lw::Groups<1>{n}, lw::kernel<use_intrinsic>, x));
    LW_TRY(device.launch(lw::Groups<64>{n}, lw::kernel<count_in_shared>, x));
    return device.launch(n, lw::kernel<count_in_buffer>, x);
}
