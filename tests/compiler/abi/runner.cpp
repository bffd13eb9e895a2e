// usage: abi_runner LIBRARY
// Runs the probes of a library made from launches.cpp on the device that LANEWISE_DEVICE names, and compares each with
// the same function as built for this program. It prints each difference and each fault.

#include "probes.hpp"
#include "request.hpp"
#include "runtime/internals.hpp"

#include <dlfcn.h>

#include <bit>
#include <numeric>
#include <print>

namespace {

using namespace lanewise;

struct Submission : Request {
    detail::StreamState* stream;
    Result<void> outcome;
};

void submit(Request* request, const detail::Launch* launch) noexcept {
    auto& submission = static_cast<Submission&>(*request);
    submission.outcome = detail::submit(*submission.stream, *launch);
}

Result<std::vector<std::uint32_t>> run(const Device& device, decltype(&launch_probe) launch, std::uint32_t probe) {
    std::vector<std::uint32_t> words(input_count);
    std::iota(words.begin(), words.end(), 0);
    const auto input = LW_TRY(device.upload(words));
    const auto output = LW_TRY(device.alloc<std::uint32_t>(input_count));
    const Stream stream = device.stream();
    Submission submission{{probe, region_of(input), region_of(output), submit}, LW_TRY(detail::Internals::of(stream))};
    launch(&submission);
    LW_TRY(submission.outcome);
    return output.read();
}

bool agree(std::uint32_t got, std::uint32_t want) { return got == want; }
bool agree(float got, float want) { return std::abs(got - want) <= 1e-3F * (1 + std::abs(want)); }

bool compare(const char* name, const std::vector<std::uint32_t>& results, auto function) {
    for (std::uint32_t x = 0; x < input_count; ++x) {
        const auto want = function(x);
        const auto got = std::bit_cast<decltype(function(x))>(results[x]);
        if (agree(got, want)) continue;
        std::println("{}: {} gave {}, not {}", name, x, got, want);
        return false;
    }
    return true;
}

}  // namespace

int main(int count, char** arguments) {
    void* library = count == 2 ? dlopen(arguments[1], RTLD_NOW) : nullptr;
    const Result<Device> device = Device::open();
    if (library == nullptr || !device) {
        std::println("{}", device ? "cannot load the library" : device.error().message());
        return !device && device.error().kind() == ErrorKind::not_found ? 4 : 1;
    }
    auto* launch = reinterpret_cast<decltype(&launch_probe)>(dlsym(library, "launch_probe"));
    bool passed = true;
    std::uint32_t position = 0;
    probes::for_each_probe([&](const char* name, probes::Outcome outcome, auto function) {
        const auto results = run(*device, launch, position++);
        if (!results) std::println("{}", results.error().message());
        passed &= outcome == probes::Outcome::fault ? !results : results && compare(name, *results, function);
    });
    return passed ? 0 : 1;
}
