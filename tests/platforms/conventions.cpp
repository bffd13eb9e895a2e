// What differs between platforms' calling conventions and layouts gives the same in a kernel as on the host.

#include <lanewise/clock.hpp>
#include <lanewise/lanewise.hpp>

#include <array>
#include <bit>
#include <chrono>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <thread>

namespace {

using namespace lanewise;

struct Packed {
    char tag : 3;
    unsigned count : 9;
    long wide;

    [[nodiscard]] long sum() const { return tag + static_cast<long>(count) + wide; }
    [[nodiscard]] long difference() const { return wide - tag; }
};

constexpr std::uint32_t count = 64;

Result<void> compare(const Device& device, const char* name, auto function) {
    const auto out = LW_TRY(device.alloc<float>(count));
    LW_TRY(device.launch(
        count, [function](Index i, Disjoint<float> each) { each[i] = static_cast<float>(function(int(i) - 20)); },
        out));
    for (int x = -20; const float got : LW_TRY(out.read())) {
        const auto want = static_cast<float>(function(x++));
        if (std::abs(got - want) <= 1e-5F * (1 + std::abs(want))) continue;
        return std::unexpected(Error(ErrorKind::bad_data, std::string(name) + " differs at " + std::to_string(x - 1)));
    }
    return {};
}

/// From subnormal halves to beyond the largest, of both signs, and with ties among them.
constexpr float number_to_round(std::uint32_t position) {
    return std::bit_cast<float>(position << 31 | (0x3200'0000 + position * 0x56'1000));
}

/// The compiler's own arithmetic is the reference, since the host and a kernel may call the same library.
Result<void> check_halves(const Device& device) {
    static constexpr auto want = [] {
        std::array<float, count> rounded{};
        for (std::uint32_t i = 0; i < count; ++i) rounded[i] = half(number_to_round(i));
        return rounded;
    }();
    const auto out = LW_TRY(device.alloc<half>(count));
    LW_TRY(device.launch(count, [](Index i, Disjoint<half> each) { each[i] = number_to_round(i); }, out));
    for (volatile std::uint32_t i = 0; const float got : LW_TRY(out.read())) {
        if (got != want[i] || half(number_to_round(i)) != want[i]) {
            return std::unexpected(Error(ErrorKind::bad_data, "half " + std::to_string(i) + " is wrongly rounded"));
        }
        i = i + 1;
    }
    return {};
}

/// Two readings in kernels are no nearer than the host slept, and no further apart than the host's own around them.
Result<void> check_clock(const Device& device) {
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::milliseconds pause(50);
    constexpr std::chrono::milliseconds tolerance(2);
    const auto out = LW_TRY(device.alloc<std::uint64_t>(1));
    const auto read = [&]() -> Result<std::chrono::nanoseconds> {
        LW_TRY(device.launch(
            1,
            [](Index i, Disjoint<std::uint64_t> time) {
                if (!target::has(target::Feature::wgsl)) time[i] = clock_nanoseconds();
            },
            out));
        return std::chrono::nanoseconds(LW_TRY(out.read()).front());
    };
    const Clock::time_point start = Clock::now();
    const auto first = LW_TRY(read());
    std::this_thread::sleep_until(Clock::now() + pause);
    const auto elapsed = LW_TRY(read()) - first;
    if (elapsed >= pause - tolerance && elapsed <= Clock::now() - start + tolerance) return {};
    return std::unexpected(
        Error(ErrorKind::bad_data, "the clock advanced by " + std::to_string(elapsed.count()) + " ns"));
}

Result<void> compare_all() {
    const Device device = LW_TRY(Device::open());
    LW_TRY(compare(device, "complex floats", [](int x) {
        const std::complex<float> z(static_cast<float>(x) / 8, 0.5F);
        return std::abs(std::exp(z) / z) + std::arg(std::sqrt(z) * z);
    }));
    LW_TRY(compare(device, "quotients", [](int x) {
        return std::div(x, 7).rem + 10 * std::ldiv(x, 3).quot + 100 * std::lldiv(x, 5).rem + std::labs(x);
    }));
    LW_TRY(compare(device, "rounding to long", [](int x) {
        return std::lround(static_cast<float>(x) / 4) + 100 * std::lrint(static_cast<float>(x) / 4);
    }));
    LW_TRY(compare(device, "bit-fields and members", [given = Packed{2, 300, -70000}](int x) {
        return std::invoke(x % 2 == 0 ? &Packed::sum : &Packed::difference, given) + static_cast<char>(x);
    }));
    LW_TRY(check_halves(device));
    if (device.info().kind != DeviceKind::webgpu) LW_TRY(check_clock(device));
    return compare(device, "hashes", [](int x) { return std::hash<float>()(static_cast<float>(x)) % 1000; });
}

}  // namespace

int main() {
    const Result<void> outcome = compare_all();
    std::puts(outcome ? "ok" : outcome.error().message().c_str());
    return outcome ? 0 : 1;
}
