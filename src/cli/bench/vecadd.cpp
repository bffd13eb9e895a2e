// `lanewise bench vecadd`: the bandwidth of the simplest kernel, bounds checks included.

#include "cli/command.hpp"
#include "message/message.hpp"

#include <lanewise/lanewise.hpp>

#include <algorithm>
#include <cstdio>
#include <limits>
#include <memory>

namespace lanewise::cli {

namespace {

constexpr int warm_up_launches = 3;
constexpr int timed_launches = 21;

struct Settings {
    std::string device;
    std::uint64_t elements = std::uint64_t{1} << 28;
};

void add(Index i, Slice<const float> a, Slice<const float> b, Disjoint<float> sum) { sum[i] = a[i] + b[i]; }

/// A float in [0, 1) that the host can compute again. Zeros would flatter memory that compresses, or idles cool.
float random_value(std::uint32_t index, std::uint32_t seed) {
    std::uint32_t bits = (index ^ seed) * 0x9E37'79B1U;
    bits = (bits ^ bits >> 15) * 0x85EB'CA77U;
    return static_cast<float>((bits ^ bits >> 13) >> 8) * 0x1p-24F;
}

constexpr std::uint32_t first_seed = 0x1234'5678;
constexpr std::uint32_t second_seed = 0x9ABC'DEF0;

void fill(Index i, Disjoint<float> values, std::uint32_t seed) { values[i] = random_value(i, seed); }

Result<void> check(const Buffer<float>& sum) {
    const std::vector<float> found = LW_TRY(sum.read());
    for (std::uint32_t i = 0; i < found.size(); ++i) {
        const float expected = random_value(i, first_seed) + random_value(i, second_seed);
        if (found[i] != expected) {
            return failure(ErrorKind::kernel_fault, "element {} of the sum is {}, not {}", i, found[i], expected);
        }
    }
    return {};
}

/// All launches are queued before the first is awaited, so that the host's delays are not timed.
Result<double> median_seconds(const Stream& stream, const Buffer<float>& a, const Buffer<float>& b,
                              const Buffer<float>& sum) {
    std::vector<Event> marks;
    for (int launch = 1; launch <= warm_up_launches + timed_launches; ++launch) {
        LW_TRY(stream.launch(sum.size(), kernel<add>, a, b, sum));
        if (launch >= warm_up_launches) marks.push_back(LW_TRY(stream.mark()));
    }
    LW_TRY(stream.wait());
    std::vector<double> seconds;
    for (std::size_t i = 1; i < marks.size(); ++i) seconds.push_back(LW_TRY(marks[i].seconds_since(marks[i - 1])));
    std::ranges::sort(seconds);
    return seconds[seconds.size() / 2];
}

Result<void> measure(const Settings& settings) {
    const std::uint64_t count = settings.elements;
    constexpr std::uint64_t most = std::numeric_limits<std::uint32_t>::max();
    if (count == 0 || count > most) {
        return failure(ErrorKind::invalid_argument, "--elements is {}, and must be from 1 to {}", count, most);
    }
    const Device device = LW_TRY(Device::open(settings.device));
    const Buffer<float> a = LW_TRY(device.alloc<float>(count));
    const Buffer<float> b = LW_TRY(device.alloc<float>(count));
    const Buffer<float> sum = LW_TRY(device.alloc<float>(count));
    LW_TRY(device.launch(count, kernel<fill>, a, first_seed));
    LW_TRY(device.launch(count, kernel<fill>, b, second_seed));
    const double seconds = LW_TRY(median_seconds(device.stream(), a, b, sum));
    LW_TRY(check(sum));

    const double bytes = 3.0 * sizeof(float) * static_cast<double>(count);
    std::puts(text("vector add of {} floats on {} ({}): {:.3f} ms, {:.1f} GB/s (median of {} launches)", count,
                   device.info().name, device.info().model, seconds * 1e3, bytes / seconds / 1e9, timed_launches)
                  .c_str());
    return {};
}

}  // namespace

Command bench_vecadd_command() {
    const auto settings = std::make_shared<Settings>();
    return {
        .name = "bench vecadd",
        .help = "Measure the bandwidth of a vector add, and check its result",
        .options =
            {
                {.names = "--device",
                 .help = "cuda[:N], webgpu[:N] or cpu; the best one by default",
                 .value = &settings->device},
                {.names = "--elements", .help = "Floats in each of the three vectors", .value = &settings->elements},
            },
        .run = [settings] { return measure(*settings); },
    };
}

}  // namespace lanewise::cli
