// The runtime and the algorithms with no blocking wait. It prints a line for each case, which programs_test.py reads.

#include <lanewise/algo.hpp>
#include <lanewise/lanewise.hpp>
#include <lanewise/wgsl.hpp>

#include <algorithm>
#include <complex>
#include <cstdio>
#include <numbers>
#include <numeric>
#include <random>
#include <string>

using namespace lanewise;

namespace {

using Case = Task<Result<bool>>;
using Words = std::vector<std::uint32_t>;

void add_next(Index i, Slice<const std::uint32_t> in, Disjoint<std::uint32_t> out, std::uint32_t by) {
    out[i] = in[i + by] + 1;
}

template <class T>
bool fails_with(const Result<T>& outcome, ErrorKind kind, std::string_view words) {
    if (outcome) return false;
    if (outcome.error().kind() == kind && outcome.error().message().contains(words)) return true;
    std::printf("unexpected: %s\n", outcome.error().message().c_str());
    return false;
}

Words random_words(std::size_t count) {
    Words words(count);
    std::ranges::generate(words, [random = std::mt19937(count)]() mutable { return random() % 100'000; });
    return words;
}

Case streams_and_recordings(Device device) {
    const auto in = LW_CO_TRY(device.upload(Words{1, 2, 3}));
    const auto out = LW_CO_TRY(device.alloc<std::uint32_t>(3));
    {
        // It is dropped with its work still to run.
        const Stream stream = LW_CO_TRY(device.create_stream());
        const Recording recording = LW_CO_TRY(stream.record([&]() -> Result<void> {
            LW_TRY(stream.launch(3, kernel<add_next>, in, out, 0U));
            return stream.copy(in, out);
        }));
        for (int replay = 0; replay < 1000; ++replay) LW_CO_TRY(recording.replay());
    }
    co_return LW_CO_TRY(co_await out.read_async()) == Words{1001, 1002, 1003};
}

/// Natively, the host would be held back.
Case large_copies(Device device) {
    const Words words = random_words(20'000'001);
    co_return LW_CO_TRY(co_await LW_CO_TRY(device.upload(words)).read_async()) == words;
}

Case a_fault(Device device) {
    const auto in = LW_CO_TRY(device.upload(Words{1, 2, 3}));
    const auto out = LW_CO_TRY(device.alloc<std::uint32_t>(3));
    LW_CO_TRY(device.launch(3, kernel<add_next>, in, out, 1U));
    if (!fails_with(co_await device.wait_async(), ErrorKind::kernel_fault, "awaiting.cpp:23")) co_return false;
    co_return LW_CO_TRY(co_await out.read_async()) == Words{3, 4, 1};
}

Case blocking_is_refused(Device device) {
    const auto in = LW_CO_TRY(device.upload(Words{7}));
    const auto out = LW_CO_TRY(device.alloc<std::uint32_t>(1));
    LW_CO_TRY(device.launch(1, kernel<add_next>, in, out, 0U));
    const auto is_refused = [](const auto& outcome) { return fails_with(outcome, ErrorKind::unsupported, "co_await"); };
    if (!is_refused(device.wait()) || !is_refused(out.read()) || !is_refused(lazy::read(out).wait())) co_return false;
    co_return LW_CO_TRY(co_await out.read_async()) == Words{8} && is_refused(out.read());
}

/// Each task ends at once, so nothing unwinds the stack.
Case many_awaits(Device /*device*/) {
    std::uint32_t sum = 0;
    for (std::uint32_t turn = 0; turn < 1'000'000; ++turn)
        sum += co_await []() -> Task<std::uint32_t> { co_return 1; }();
    co_return sum == 1'000'000;
}

Case printing(Device device) {
    const Stream stream = LW_CO_TRY(device.create_stream());
    LW_CO_TRY(stream.launch(1, [](Index i) { print("a kernel prints {}", i + 42); }));
    LW_CO_TRY(co_await stream.wait_async());
    co_return true;
}

Operation<BufferSlice<std::uint32_t>> plus_one(const Device& device, const Operation<BufferSlice<std::uint32_t>>& in,
                                               std::uint32_t by = 0) {
    const auto out = lazy::alloc<std::uint32_t>(device, 2);
    return lazy::launch(device, 2, kernel<add_next>, in, out, by).then(out);
}

Case lazy_operations(Device device) {
    const auto shared = plus_one(device, lazy::upload(device, Words{10, 20}));
    // Two runs at once share a step.
    Result<Words> other = Words{};
    spawn([](Operation<Words> operation, Result<Words>& into) -> Task<void> { into = co_await operation; }(
                                                                  lazy::read(plus_one(device, shared)), other));
    const auto sum = lazy::read(shared).then([](const Words& words) { return words[0] + words[1]; });
    const auto again = sum.then([&](std::uint32_t total) { return lazy::upload(device, Words{total, 0}); });
    const Words own = LW_CO_TRY(co_await lazy::read(plus_one(device, again)));
    const bool faults = fails_with(co_await lazy::read(plus_one(device, shared, 1)), ErrorKind::kernel_fault, "index");
    co_return own == Words{33, 1} && LW_CO_TRY(other) == Words{12, 22} && faults;
}

Case an_invalid_shader(Device device) {
    constexpr std::string_view head =
        "@group(0) @binding(0) var<storage, read_write> x: array<u32>;\n@compute @workgroup_size(1) fn main() {\n";
    const auto bad =
        LW_CO_TRY(wgsl::Kernel::compile(device, std::string(head) + "  x[0] = missing; }", {.name = "bad.wgsl"}));
    const auto good = LW_CO_TRY(wgsl::Kernel::compile(device, std::string(head) + "  x[0] *= 2; }"));
    const auto x = LW_CO_TRY(device.upload(Words{5}));
    LW_CO_TRY(good.dispatch(device.stream(), {}, {x}));
    LW_CO_TRY(bad.dispatch(device.stream(), {}, {x}));
    LW_CO_TRY(good.dispatch(device.stream(), {}, {x}));
    const Result<Words> first = co_await x.read_async();
    if (!fails_with(first, ErrorKind::invalid_argument, "bad.wgsl:3:10: ") || first.error().location()->line != 3)
        co_return false;
    // Each later use is an error too, and the work around it is not lost.
    LW_CO_TRY(bad.dispatch(device.stream(), {}, {x}));
    if (co_await x.read_async()) co_return false;
    co_return LW_CO_TRY(co_await x.read_async()) == Words{20};
}

Case sort_and_scan(Device device) {
    Words words = random_words(20'003);
    const auto in = LW_CO_TRY(device.upload(words));
    const auto sorted = LW_CO_TRY(device.alloc<std::uint32_t>(words.size()));
    LW_CO_TRY(algo::sort(device.stream(), in, sorted));
    LW_CO_TRY(algo::inclusive_scan(device.stream(), sorted, in));
    std::ranges::sort(words);
    std::partial_sum(words.begin(), words.end(), words.begin());
    co_return LW_CO_TRY(co_await in.read_async()) == words;
}

Case product(Device device) {
    constexpr std::uint32_t side = 67;
    std::vector<float> a(side * side), square(a.size());
    std::ranges::transform(random_words(a.size()), a.begin(), [](std::uint32_t word) { return float(word % 9); });
    for (std::uint32_t at = 0; at < a.size(); ++at) {
        for (std::uint32_t k = 0; k < side; ++k) square[at] += a[at / side * side + k] * a[k * side + at % side];
    }
    const auto in = LW_CO_TRY(algo::Matrix<float>::over(LW_CO_TRY(device.upload(a)), {side, side, side}));
    const auto out = LW_CO_TRY(algo::Matrix<float>::over(LW_CO_TRY(device.alloc<float>(a.size())), {side, side, side}));
    LW_CO_TRY(algo::gemm(device.stream(), in, in, out));
    co_return LW_CO_TRY(co_await out.elements().read_async()) == square;
}

Case spectrum(Device device) {
    constexpr std::uint32_t points = 256, tone = 5;
    std::vector<std::complex<float>> signal(points);
    for (std::uint32_t at = 0; at < points; ++at)
        signal[at] = std::polar(1.F, 2 * std::numbers::pi_v<float> * float(at * tone % points) / points);
    const auto values = LW_CO_TRY(device.upload(signal));
    LW_CO_TRY(algo::fft(device.stream(), values, values, points));
    signal = LW_CO_TRY(co_await values.read_async());
    signal[tone] -= points;
    co_return std::ranges::all_of(signal, [](std::complex<float> rest) { return std::abs(rest) < 1e-3F; });
}

Task<void> run_cases() {
#define CASE(name) std::pair(#name, &(name))
    for (const auto& [name, run] : {CASE(streams_and_recordings), CASE(large_copies), CASE(a_fault),
                                    CASE(blocking_is_refused), CASE(many_awaits), CASE(printing), CASE(lazy_operations),
                                    CASE(an_invalid_shader), CASE(sort_and_scan), CASE(product), CASE(spectrum)}) {
        const Result<Device> device = Device::open();
        Result<bool> holds = device.transform([](const Device&) { return false; });
        if (device) holds = co_await run(*device);
        std::printf("%s: %s\n", name, !holds ? holds.error().message().c_str() : *holds ? "ok" : "wrong");
    }
    std::puts("ended");
}

}  // namespace

int main() { spawn(run_cases()); }
