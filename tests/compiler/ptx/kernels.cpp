// Kernels whose PTX code_quality_test.cpp looks at. They are compiled, and never run.

#include <lanewise/lanewise.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstring>

using namespace lanewise;
using Float4 = Vec<float, 4>;
using Word4 = Vec<std::uint32_t, 4>;
using Half8 = Vec<half, 8>;

struct alignas(16) Particle {
    float x, y, z;
    std::int32_t kind;
};

void vector_add(Index i, Slice<const float> a, Slice<const float> b, Disjoint<float> sum) { sum[i] = a[i] + b[i]; }

void in_place(Index i, Slice<const float> x, Slice<float> y, float a) { y[i] += a * x[i]; }

void copy_vectors(Index i, Slice<const Float4> in, Slice<Float4> out) {
    const Float4 value = in[i];
    out[i] = value;
}

Float4 scaled(Float4 value, float factor) {
    for (float& element : value) element *= factor;
    return value;
}
void scale_vectors(Index i, Slice<const float> in, Slice<float> out, float factor) {
    out.as<Float4>()[i] = scaled(in.as<Float4>()[i], factor);
}

Word4 mixed(Word4 a) { return {a[1] + a[0], a[2] ^ a[1], a[3] * a[2], a[0] - a[3]}; }
void mix_words(Index i, Slice<const Word4> in, Slice<Word4> out) { out[i] = mixed(in[i]); }

void sum_through_reference(Index i, Slice<const Float4> in, Slice<Float4> out) {
    float sum = 0;
    for (const float element : in[i]) sum += element;
    for (int k = 0; k < 4; ++k) out[i][k] = sum + static_cast<float>(k);
}

Particle moved(Particle p) { return {p.x + 1, p.y + p.z, p.z * 2, p.kind + 1}; }
void move_particles(Index i, Slice<const Particle> in, Slice<Particle> out) { out[i] = moved(in[i]); }

void square_halves(Index i, Slice<const Half8> in, Slice<Half8> out) {
    Half8 value = in[i];
    for (half& element : value) element *= element;
    out[i] = value;
}

void sum_bytes(Index i, Slice<const Vec<std::int8_t, 16>> in, Disjoint<int> out) {
    const auto bytes = in[i];
    int sum = 0;
    for (const std::int8_t byte : bytes) sum += byte * byte;
    out[i] = sum;
}

void larger_of_two(Index i, Slice<const float> x, Disjoint<float> out) { out[i] = std::max(x[i], x[i + 1]); }

void reverse_in_shared(Group<256> group, Slice<const Float4> in, Slice<Float4> out) {
    const auto tile = group.shared<Float4, 256>();
    tile[group.local_id()] = in.unchecked()[group.global_id()];
    group.barrier();
    out.unchecked()[group.global_id()] = tile[255 - group.local_id()];
}

void shared_as_vectors(Group<128> group, Slice<float> out) {
    const auto tile = group.shared<float, 512>();
    for (std::uint32_t k = group.local_id(); k < 512; k += 128) tile[k] = static_cast<float>(k);
    group.barrier();
    const Float4 four = tile.as<Float4>()[group.local_id()];
    out.unchecked()[group.global_id()] = group.subgroup().sum(four[0] * four[1] + four[2] * four[3]);
}

template <std::size_t Bytes>
void two_shared_arrays(Group<64> group, Slice<std::uint8_t> out) {
    const auto first = group.shared<std::uint8_t, Bytes / 2>();
    const auto second = group.shared<std::uint8_t, Bytes / 2>();
    first[out[0]] = second[out[1]];
    group.barrier();
    out[group.global_id()] = first[group.local_id()];
}
void most_static_shared(Group<64> group, Slice<std::uint8_t> out) { two_shared_arrays<48 * 1024>(group, out); }
void dynamic_shared(Group<64> group, Slice<std::uint8_t> out) { two_shared_arrays<200 * 1024>(group, out); }

struct Weights {
    std::array<float, 50> values;
};
void index_argument(Index i, Disjoint<float> out, std::array<std::uint16_t, 6> small, Weights large) {
    out[i] = large.values[i % 50] + small[i % 6];
}

void choose_table(Index i, Slice<const float> other, Disjoint<float> out, const Weights& table) {
    static constexpr std::array constants{1.F, 2.F, 4.F, 7.F};
    const float* values = i % 3 == 0 ? table.values.data() : i % 3 == 1 ? constants.data() : other.unchecked().data();
    out[i] = values[i % 4];
}

void tile_in_registers(Index i, Slice<const float> in, Disjoint<float> out, std::uint32_t depth) {
    float sums[8][8] = {};
    const auto values = in.unchecked();
    for (std::uint32_t k = 0; k < depth; ++k) {
        for (int row = 0; row < 8; ++row) {
            for (int column = 0; column < 8; ++column) sums[row][column] += values[k + row] * values[i + k + column];
        }
    }
    float total = 0;
    for (const auto& row : sums) {
        for (const float sum : row) total = total * total + sum;
    }
    out[i] = total;
}

void unrolled_by_pragma(Index i, Slice<const float> in, Disjoint<float> out) {
    float value = 0;
    LW_UNROLL
    for (std::uint32_t k = 0; k < 200; ++k) value = value * value + in.unchecked()[i + k];
    out[i] = value;
}

void kept_rolled(Index i, Slice<const float> in, Disjoint<float> out) {
    float value = 0;
    LW_UNROLL_BY(1)
    for (std::uint32_t k = 0; k < 4; ++k) value = value * value + in.unchecked()[i + k];
    out[i] = value;
}

void exact_maths(Index i, Disjoint<float> x, float y) { x[i] = std::fmod(std::exp(x[i]), y) + std::sqrt(x[i]) / y; }

void relaxed_atomics(Group<64> group, Slice<float> sums, Slice<std::uint64_t> counts) {
    const auto bins = group.shared<int, 4>();
    atomic_max(bins[group.local_id() % 4], static_cast<int>(group.global_id()));
    atomic_sub(sums[0], 1.5F);
    atomic_min(sums[1], sums[2]);
    atomic_add(counts[0], 1);
}

void ordered_atomics(Index i, Slice<int> words, Slice<std::uint8_t> bytes) {
    const std::atomic_ref word(words[i]);
    int expected = word.load(std::memory_order_acquire);
    word.compare_exchange_strong(expected, word.fetch_add(1, std::memory_order_acq_rel));
    std::atomic_thread_fence(std::memory_order_seq_cst);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    word.store(expected);
    std::atomic_ref(bytes[i]).fetch_add(word.load());
}

void wide_integers(Index i, Slice<__int128> x, Slice<double> y) {
    x[i] = x[i] / x[i + 1] + static_cast<__int128>(y[i]) % x[i + 2];
    y[i] = static_cast<double>(x[i + 3]);
}

void move_any_length(Index i, Slice<int> x, std::uint32_t count) {
    int own[100];
    std::memset(own, x[0], sizeof(own));
    std::copy_n(x.unchecked().data(), count, own);
    std::copy_backward(own, own + count, own + count + i);
    x[i] = own[count];
}

void dependent(Group<32> group, Slice<const float> in, Slice<float> out) {
    launch_bounds<4>();
    allow_next_launch();
    if (group.global_id() >= in.size()) return;
    wait_for_previous_launch();
    out[group.global_id()] = in[group.global_id()];
}

void pure_and_impure(Group<32> group, Slice<std::uint32_t> out) {
    target::only<target::Feature::ptx>();
    const std::uint32_t id = group.global_id();
    pure_ptx<"clz.b32 %0, %1;", std::uint32_t>(id);
    ptx<"mov.u32 %0, %%clock;", std::uint32_t>();
    out[id] = pure_ptx<"brev.b32 %0, %1;", std::uint32_t>(id) * pure_ptx<"brev.b32 %0, %1;", std::uint32_t>(id);
}

void packed_dot(Index i, Disjoint<std::int32_t> x) { x[i] = dot4_i8(i, x[i]); }

void streaming_load(Index i, Slice<const Word4> in, Disjoint<Word4> out) {
    target::only<target::Feature::ptx>();
    out[i] = ptx<"ld.global.nc.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];", Word4>(&in[i]);
}

void newer_instructions(Group<32> group, Slice<Float4> sums) {
    target::only<target::Feature::ptx>();
    if (!target::has(target::Feature::sm_90)) return;
    const auto stage = group.shared<Float4, 2>();
    ptx<"cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 16, [%2];">(
        shared_address(&stage[0]), &sums[0], shared_address(&stage[1]));
    ptx<"red.global.add.v2.f32 [%0], {%1, %1};">(&sums[1], 1.F);
}

struct Weighted {
    float top, weight;
};

/// The host's calling convention returns the pair as one vector.
Weighted weigh(Group<64> group, Unchecked<const float> in) {
    Weighted pair{in[group.local_id()], 0};
    if (group.local_id() < 7) pair.weight = in[100] * in[101];
    return pair;
}

void half_replaced(Group<64> group, Slice<const float> in, Slice<float> out) {
    const Weighted pair = weigh(group, in.unchecked());
    group.barrier();
    out.unchecked()[group.local_id()] = pair.top / pair.weight;
}

template <auto Function, std::uint32_t GroupSize = 0, class... Arguments>
void build(const Stream& stream, const Arguments&... arguments) {
    if constexpr (GroupSize == 0) {
        (void)stream.launch(1, kernel<Function>, arguments...);
    } else {
        (void)stream.launch(Groups<GroupSize>{1}, kernel<Function>, arguments...);
    }
}

template <class T>
const Buffer<T> some;

void build_all(const Stream& stream, const Weights& weights) {
    build<vector_add>(stream, some<float>, some<float>, some<float>);
    build<in_place>(stream, some<float>, some<float>, 1.F);
    build<copy_vectors>(stream, some<Float4>, some<Float4>);
    build<scale_vectors>(stream, some<float>, some<float>, 1.F);
    build<mix_words>(stream, some<Word4>, some<Word4>);
    build<sum_through_reference>(stream, some<Float4>, some<Float4>);
    build<move_particles>(stream, some<Particle>, some<Particle>);
    build<square_halves>(stream, some<Half8>, some<Half8>);
    build<sum_bytes>(stream, some<Vec<std::int8_t, 16>>, some<int>);
    build<larger_of_two>(stream, some<float>, some<float>);
    build<reverse_in_shared, 256>(stream, some<Float4>, some<Float4>);
    build<shared_as_vectors, 128>(stream, some<float>);
    build<most_static_shared, 64>(stream, some<std::uint8_t>);
    build<dynamic_shared, 64>(stream, some<std::uint8_t>);
    build<index_argument>(stream, some<float>, std::array<std::uint16_t, 6>{}, weights);
    build<choose_table>(stream, some<float>, some<float>, weights);
    build<tile_in_registers>(stream, some<float>, some<float>, 1U);
    build<unrolled_by_pragma>(stream, some<float>, some<float>);
    build<kept_rolled>(stream, some<float>, some<float>);
    build<exact_maths>(stream, some<float>, 1.F);
    build<relaxed_atomics, 64>(stream, some<float>, some<std::uint64_t>);
    build<ordered_atomics>(stream, some<int>, some<std::uint8_t>);
    build<wide_integers>(stream, some<__int128>, some<double>);
    build<move_any_length>(stream, some<int>, 1U);
    build<dependent, 32>(stream, some<float>, some<float>);
    build<pure_and_impure, 32>(stream, some<std::uint32_t>);
    build<half_replaced, 64>(stream, some<float>, some<float>);
    build<packed_dot>(stream, some<std::int32_t>);
    build<streaming_load>(stream, some<Word4>, some<Word4>);
    build<newer_instructions, 32>(stream, some<Float4>);
    // NOLINTNEXTLINE(bugprone-unused-return-value): the launch is compiled and never run.
    (void)stream.launch(1, [weights](Index i, Disjoint<float> out) { out[i] = weights.values[i % 50]; }, some<float>);
}
