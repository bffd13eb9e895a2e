// Kernels that the build exports as PTX, for the tests of the loader and of other hosts.

#include <lanewise/export.hpp>
#include <lanewise/lanewise.hpp>

#include <array>
#include <cmath>
#include <cstdint>

namespace {

namespace lw = lanewise;
namespace cuda = lanewise::cuda;

/// Each thread writes where it is, as decimal digits: its block's z, y and x, then its own.
void place(std::uint32_t* digits) {
    const cuda::Dim3 thread = cuda::thread_index();
    const cuda::Dim3 block = cuda::block_index();
    const cuda::Dim3 size = cuda::block_size();
    const cuda::Dim3 grid = cuda::grid_size();
    const std::uint32_t first = ((block.z * grid.y + block.y) * grid.x + block.x) * size.x * size.y * size.z;
    const auto number = [](cuda::Dim3 at) { return at.z * 100 + at.y * 10 + at.x; };
    digits[first + (thread.z * size.y + thread.y) * size.x + thread.x] = number(block) * 1000 + number(thread);
}

struct Mixed {
    float scale;
    std::array<std::int16_t, 5> table;
    double shift;
};

void echo(double* out, bool flag, std::int8_t byte, std::uint16_t half, int word, std::int64_t wide, float single,
          double real, Mixed mixed) {
    const std::array<double, 10> values{flag ? 1.0 : 0.0,
                                        static_cast<double>(byte),
                                        static_cast<double>(half),
                                        static_cast<double>(word),
                                        static_cast<double>(wide),
                                        single,
                                        real,
                                        mixed.scale,
                                        static_cast<double>(mixed.table[half % 5]),
                                        mixed.shift};
    for (const double value : values) *out++ = value;
}

/// Reverses each block's 64 elements.
template <class T>
void reverse(lw::Group<64> group, T* values) {
    const lw::Slice<T> tile = group.shared<T, 64>();
    tile[group.local_id()] = values[group.global_id()];
    group.barrier();
    values[group.global_id()] = tile[63 - group.local_id()];
}

struct Rows {
    const float* const* starts;
    float* sines;
};

void sines(Rows rows) {
    const cuda::Dim3 thread = cuda::thread_index();
    rows.sines[thread.y * cuda::block_size().x + thread.x] = std::sin(rows.starts[thread.y][thread.x]);
}

void pick(const float* values, std::size_t count, int index, float* out) {
    *out = cuda::slice_of(values, count)[index];
}

void nothing() {}

void last_of(std::array<float, 1250> over_4_kib, float* out) { *out = over_4_kib.back(); }

}  // namespace

LW_EXPORT_KERNEL(place);
LW_EXPORT_KERNEL(echo);
LW_EXPORT_KERNEL(reverse_i32, reverse<std::int32_t>);
LW_EXPORT_KERNEL(reverse_f64, reverse<double>);
LW_EXPORT_KERNEL(sines);
LW_EXPORT_KERNEL(pick);
LW_EXPORT_KERNEL(nothing);
LW_EXPORT_KERNEL(last_of);
