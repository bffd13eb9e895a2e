// Does a known amount of work, in the way that its first argument names, for profile_test.py to profile.

#include <lanewise/lanewise.hpp>
#include <lanewise/wgsl.hpp>

#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace lw = lanewise;

namespace {

using Words = lw::Buffer<std::uint32_t>;
constexpr std::size_t word_count = 1024;

template <int Amount>
void add(lw::Index i, lw::Disjoint<std::uint32_t> words) {
    words[i] += Amount;
}

void churn(lw::Index i, lw::Disjoint<std::uint32_t> words, std::uint32_t rounds) {
    std::uint32_t word = words[i] + i;
    for (std::uint32_t round = 0; round < rounds; ++round) word = (word ^ word >> 7) * 2654435761U + round;
    words[i] = word;
}

void overrun(lw::Index i, lw::Slice<std::uint32_t> words) { words.unchecked()[words.size() + i] = 1; }

lw::Result<void> add_ones(const lw::Stream& stream, const Words& words, int times) {
    for (int time = 0; time < times; ++time) LW_TRY(stream.launch(words.size(), lw::kernel<add<1>>, words));
    return {};
}

lw::Result<void> use_two_streams(const lw::Device& device, const Words& words) {
    const lw::Stream other = LW_TRY(device.create_stream());
    const Words spare = LW_TRY(device.alloc<std::uint32_t>(word_count));
    const auto pinned = LW_TRY(device.alloc_pinned<std::uint32_t>(word_count));
    LW_TRY(add_ones(device.stream(), words, 3));
    LW_TRY(other.wait_for(LW_TRY(device.stream().mark())));
    LW_TRY(other.copy(spare, words));
    LW_TRY(other.launch(spare.size(), lw::kernel<add<2>>, spare));
    LW_TRY(other.copy(pinned, spare));
    LW_TRY(other.write(spare, std::vector<std::uint32_t>(10)));
    return other.wait();
}

lw::Result<void> replay(const lw::Device& device, const Words& words) {
    const lw::Stream stream = device.stream();
    const Words spare = LW_TRY(device.alloc<std::uint32_t>(word_count));
    const lw::Recording recording = LW_TRY(stream.record([&]() -> lw::Result<void> {
        LW_TRY(add_ones(stream, words, 2));
        LW_TRY(stream.copy(spare, words));
        return stream.launch(words.size(), lw::kernel<add<2>>, words);
    }));
    for (int time = 0; time < 5; ++time) LW_TRY(recording.replay());
    return {};
}

/// Prints how long the host waited for the second launch, in microseconds.
lw::Result<void> time_a_long_kernel(const lw::Device& device) {
    const Words words = LW_TRY(device.alloc<std::uint32_t>(word_count));
    LW_TRY(device.launch(words.size(), lw::kernel<churn>, words, 1U));
    LW_TRY(device.wait());
    const auto start = std::chrono::steady_clock::now();
    LW_TRY(device.launch(words.size(), lw::kernel<churn>, words, 50'000U));
    LW_TRY(device.wait());
    std::printf("%f\n", std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
    return {};
}

lw::Result<void> dispatch_wgsl(const lw::Device& device, const Words& words, const char* name) {
    constexpr const char* source = R"(
        @group(0) @binding(0) var<storage, read_write> words: array<u32>;
        @compute @workgroup_size(1) fn main() { words[0] += 7u; })";
    const auto kernel = LW_TRY(lw::wgsl::Kernel::compile(device, source, {.name = name}));
    return kernel.dispatch(device.stream(), {1}, {words});
}

lw::Result<void> run(std::string_view way, const char* argument) {
    const lw::Device device = LW_TRY(lw::Device::open());
    const Words words = LW_TRY(device.upload(std::vector<std::uint32_t>(word_count)));
    if (way == "streams") LW_TRY(use_two_streams(device, words));
    if (way == "replay") LW_TRY(replay(device, words));
    if (way == "long") LW_TRY(time_a_long_kernel(device));
    if (way == "wgsl") LW_TRY(dispatch_wgsl(device, words, argument));
    if (way == "overrun") LW_TRY(device.launch(1, lw::kernel<overrun>, words));
    if (way == "launch") LW_TRY(add_ones(device.stream(), words, std::stoi(argument)));
    if (way == "killed" || way == "pause") LW_TRY(add_ones(device.stream(), words, 4));
    std::printf("result %u\n", LW_TRY(words.read()).front());
    std::fflush(stdout);
    if (way == "killed") std::raise(SIGKILL);
    if (way == "pause") pause();
    if (way == "unawaited") LW_TRY(add_ones(device.stream(), words, 2));
    return {};
}

}  // namespace

int main(int count, char** arguments) {
    const lw::Result<void> outcome = run(count > 1 ? arguments[1] : "", count > 2 ? arguments[2] : "");
    if (!outcome) std::fprintf(stderr, "%s\n", outcome.error().message().c_str());
    return outcome ? 0 : 1;
}
