// Ampere's and Hopper's instructions, one by one, with their operands laid out as the PTX manual says.

#include <lanewise/lanewise.hpp>
#include <lanewise/sm80.hpp>
#include <lanewise/sm90.hpp>

#include "algo/arrays.hpp"

namespace lanewise::test {
namespace {

Device gpu_from(std::uint32_t lowest, std::uint32_t highest = UINT32_MAX) {
    const std::vector<Device> devices = devices_under_test();
    const auto found = std::ranges::find_if(devices, [&](const Device& device) {
        return device.info().compute_capability >= lowest && device.info().compute_capability <= highest;
    });
    if (found == devices.end()) SKIP("no GPU here has the instructions of sm_" << lowest);
    return *found;
}

/// `a` times the transpose of `b`, whose rows have 16 elements.
Values product_of(const Values& a, const Values& b) {
    const std::size_t columns = b.size() / 16;
    Values sums(a.size() / 16 * columns);
    for (std::size_t i = 0; i < sums.size() * 16; ++i) {
        sums[i / 16] += a[i / 16 / columns * 16 + i % 16] * b[i / 16 % columns * 16 + i % 16];
    }
    return sums;
}

void store_sums(Slice<float> out, std::uint32_t thread, const std::array<float, 4>& sums) {
    for (std::uint32_t i = 0; i < 4; ++i)
        out[(thread / 32 * 16 + i / 2 * 8 + thread % 32 / 4) * 8 + thread % 4 * 2 + i % 2] = sums[i];
}

void ampere_product(Group<32> group, Slice<const half> a, Slice<const float> b, Slice<float> out) {
    target::only<target::Feature::sm_80>();
    const std::uint32_t lane = group.local_id();
    const auto rows = group.shared<Vec<half, 8>, 32>();
    sm80::copy_async(&rows[lane], &a[lane * 8]);
    sm80::commit_copies();
    sm80::wait_for_copies();
    group.barrier();
    const auto left = sm80::load_matrices(&rows[lane % 16 * 2 + lane / 16]);
    const std::uint32_t own = lane / 4 * 16 + lane % 4 * 2;
    std::array<float, 4> sums{};
    sm80::mma<half>(sums, left, {sm80::pack<half>(b[own], b[own + 1]), sm80::pack<half>(b[own + 8], b[own + 9])});
    store_sums(out, lane, sums);
}

TEST_CASE("cp.async, ldmatrix and mma make a product", "[instructions]") {
    const Device device = gpu_from(80);
    const Values a = draw<half>(16 * 16, 1);
    const Values b = draw<half>(8 * 16, 2);
    const auto out = put<float>(device, poison(16 * 8));
    must(device.launch(Groups<32>{1}, kernel<ampere_product>, put<half>(device, a), put<float>(device, b), out));
    CHECK(worst_error(got(out), product_of(a, b)) <= tolerance<float>);
}

template <class T, std::size_t Count>
struct alignas(1024) Box {
    T elements[Count];
};

void hopper_product(Group<128> group, sm90::Tensor<const half, 2> a, sm90::Tensor<const half, 2> b, Slice<float> out) {
    target::only<target::Feature::sm_90a>();
    auto& left = group.shared<Box<half, 64 * 16>, 1>()[0];
    auto& right = group.shared<Box<half, 8 * 16>, 1>()[0];
    auto& landed = group.shared<sm90::Barrier, 1>()[0];
    if (group.local_id() == 0) {
        landed.start(1);
        sm90::fence_for_async();
        a.load(&left, {0, 0}, landed);
        b.load(&right, {0, 0}, landed);
        landed.arrive_expecting((64 + 8) * 32);
    }
    group.barrier();
    landed.wait(0);
    const auto describe = [](const void* box) {
        return sm90::MatrixDescriptor::of(box, 16, 8 * 32, sm90::Swizzle::bytes_32);
    };
    std::array<float, 4> sums{};
    sm90::pin(sums);
    sm90::wgmma_fence();
    sm90::wgmma<half>(sums, describe(&left), describe(&right));
    sm90::wgmma_commit();
    sm90::wgmma_wait();
    sm90::pin(sums);
    store_sums(out, group.local_id(), sums);
}

TEST_CASE("tensor copies, an mbarrier and wgmma make a product", "[instructions]") {
    const Device device = gpu_from(90, 90);
    const Values a = draw<half>(64 * 16, 1);
    const Values b = draw<half>(8 * 16, 2);
    const auto mapped = [&](const Values& values) {
        const Extent extent{values.size() / 16, 16};
        return must(sm90::tensor_map(put<half>(device, values, extent), extent, sm90::Swizzle::bytes_32));
    };
    const auto out = put<float>(device, poison(64 * 8));
    must(device.launch(Groups<128>{1}, kernel<hopper_product>, mapped(a), mapped(b), out));
    CHECK(worst_error(got(out), product_of(a, b)) <= tolerance<float>);
    CHECK(std::string(error_of(sm90::tensor_map(put<half>(device, a, Extent{64, 16}), Extent{4, 4})).message())
              .contains("a row of the box is 8 bytes"));
}

/// One copy brings a row to both groups. Each adds the other's rank and one, and stores its own row.
void share_row(Group<32> group, sm90::Tensor<const float, 2> from, sm90::Tensor<float, 2> to) {
    const sm90::Cluster<2> cluster;
    const std::uint32_t lane = group.local_id();
    auto& row = group.shared<Box<float, 32>, 1>()[0];
    auto& landed = group.shared<sm90::Barrier, 1>()[0];
    const auto mail = group.shared<float, 32>();
    if (lane == 0) {
        landed.start(2);
        sm90::fence_for_async();
    }
    cluster.barrier();
    if (lane == 0) {
        landed.arrive_expecting(32 * sizeof(float));
        landed.arrive_in_group(1 - cluster.rank());
        if (cluster.rank() == 0) from.multicast(&row, {static_cast<std::int32_t>(cluster.id()), 0}, landed, 0b11);
    }
    landed.wait(0);
    cluster.store(mail[lane], 1 - cluster.rank(), static_cast<float>(cluster.rank() + 1));
    cluster.barrier();
    row.elements[lane] += mail[lane] + 10 * cluster.load(mail[lane], 1 - cluster.rank());
    sm90::fence_for_async();
    cluster.barrier();
    if (lane != 0) return;
    to.store(&row, {static_cast<std::int32_t>(group.id()), 0});
    sm90::commit_stores();
    sm90::wait_for_stores();
}

TEST_CASE("a cluster's groups share a copy and each other's memory", "[instructions]") {
    const Device device = gpu_from(90);
    const Values rows = draw<half>(3 * 28, 1);
    const auto to = put<float>(device, poison(6 * 28), Extent{6, 28});
    const auto source = must(sm90::tensor_map(put<float>(device, rows, Extent{3, 28}), Extent{1, 32}));
    const auto target = must(sm90::tensor_map(to, Extent{1, 32}));
    must(device.launch(Groups<32>{6}, kernel<share_row>, source, target));
    Values expected;
    for (std::size_t i = 0; i < 6 * 28; ++i)
        expected.push_back(rows[i / 56 * 28 + i % 28] + (i / 28 % 2 == 0 ? 12 : 21));
    CHECK(worst_error(got(to), expected) <= tolerance<float>);
    CHECK_FALSE(device.launch(Groups<32>{5}, kernel<share_row>, source, target));
}

TEST_CASE("a device without the instructions says so", "[instructions]") {
    const Device device = GENERATE(every_device());
    if (device.info().kind == DeviceKind::cuda) SKIP("an NVIDIA GPU may have the instructions");
    const auto halves = put<half>(device, Values(256), Extent{16, 16});
    const auto floats = [&] { return put<float>(device, Values(128)); };
    CHECK(
        error_of(device.launch(Groups<32>{1}, kernel<ampere_product>, halves.elements(), floats(), floats())).kind() ==
        ErrorKind::unsupported);
    CHECK_FALSE(sm90::tensor_map(halves, Extent{16, 16}));
}

}  // namespace
}  // namespace lanewise::test
