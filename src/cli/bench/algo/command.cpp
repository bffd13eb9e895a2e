// `lanewise bench algo`: the algorithm library, beside NVIDIA's libraries or the standard one.

#include "cli/command.hpp"
#include "cli/bench/algo/case.hpp"
#include "cli/peer_script.hpp"
#include "cli/stopwatch.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <optional>

namespace lanewise::cli {
namespace algo_bench {
namespace {

// bench/algo_peers.py has the same numbers. A sample holds enough calls to hide the cost of its event.
constexpr double least_sample_seconds = 2e-3;
constexpr double warm_up_seconds = 0.05;
constexpr double timed_seconds = 0.2;
constexpr std::size_t least_samples = 3;

struct Settings {
    std::string device;
    std::vector<std::string> only;
    std::string peer;
    bool small = false;
};

struct Schedule {
    std::size_t calls_per_sample = 1;
    std::size_t warm_up_samples = 0;
    std::size_t samples = 1;
};

Schedule schedule_for(double call_seconds) {
    const auto count = [](double whole, double part) { return static_cast<std::size_t>(std::ceil(whole / part)); };
    call_seconds = std::max(call_seconds, 1e-6);
    const std::size_t calls = count(least_sample_seconds, call_seconds);
    const double sample_seconds = static_cast<double>(calls) * call_seconds;
    return {calls, count(warm_up_seconds, sample_seconds),
            std::max(least_samples, count(timed_seconds, sample_seconds))};
}

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

/// The median time of a call. All are queued before the first is awaited, so that the host's delays are not timed.
Result<double> time_calls(const Stream& stream, const Trial& trial, Schedule schedule) {
    for (std::size_t call = 0; call < schedule.warm_up_samples * schedule.calls_per_sample; ++call) {
        LW_TRY(trial.call());
    }
    std::vector<Event> marks{LW_TRY(stream.mark())};
    while (marks.size() <= schedule.samples) {
        for (std::size_t call = 0; call < schedule.calls_per_sample; ++call) LW_TRY(trial.call());
        marks.push_back(LW_TRY(stream.mark()));
    }
    LW_TRY(stream.wait());
    std::vector<double> seconds;
    for (std::size_t i = 1; i < marks.size(); ++i) seconds.push_back(LW_TRY(marks[i].seconds_since(marks[i - 1])));
    return median(std::move(seconds)) / static_cast<double>(schedule.calls_per_sample);
}

double time_on_host(const std::function<void()>& call) {
    std::vector<double> seconds;
    while (seconds.size() < least_samples) {
        const Stopwatch stopwatch;
        call();
        seconds.push_back(stopwatch.seconds());
    }
    return median(std::move(seconds));
}

struct Measurement {
    Scale scale;
    std::string size;
    double work;
    double seconds;
    std::optional<double> serial_seconds;
};

Result<Measurement> measure_at(const Setting& setting, const Case& row) {
    const Trial trial = LW_TRY(row.prepare(setting));
    LW_TRY(trial.call());
    LW_TRY(setting.stream.wait());
    if (!LW_TRY(trial.is_right())) return failure(ErrorKind::kernel_fault, "the result is wrong");

    double seconds = LW_TRY(time_calls(setting.stream, trial, {}));
    if (setting.scale != Scale::small) seconds = LW_TRY(time_calls(setting.stream, trial, schedule_for(seconds)));
    Measurement measurement{setting.scale, trial.size, trial.work, seconds};
    if (setting.wants_serial_peer() && trial.serial_peer) measurement.serial_seconds = time_on_host(trial.serial_peer);
    return measurement;
}

bool is_beyond_device(const Error& error) {
    return error.kind() == ErrorKind::out_of_memory || error.kind() == ErrorKind::unsupported;
}

Result<Measurement> measure(const Device& device, const Case& row, Scale scale) {
    LW_TRY(device.trim());
    Result<Measurement> measurement = measure_at({device.stream(), device.info(), scale}, row);
    if (measurement || scale != Scale::full || !is_beyond_device(measurement.error())) return measurement;
    return measure(device, row, Scale::reduced);
}

/// "gemm" names that row, and "gemm-f32" and its like.
bool is_named(const Case& row, const std::string& name) { return row.name == name || row.name.starts_with(name + "-"); }

Result<std::vector<Case>> choose_cases(const std::vector<std::string>& names) {
    std::vector<Case> cases = every_case();
    for (const std::string& name : names) {
        if (std::ranges::any_of(cases, [&](const Case& row) { return is_named(row, name); })) continue;
        std::string known;
        for (const Case& row : cases) known.append(known.empty() ? "" : ", ").append(row.name);
        return failure(ErrorKind::invalid_argument, "--only {}: there is no such case; the cases are {}", name, known);
    }
    if (names.empty()) return cases;
    std::erase_if(cases, [&](const Case& row) {
        return std::ranges::none_of(names, [&](const std::string& name) { return is_named(row, name); });
    });
    return cases;
}

Result<PeerFigures> run_peers(const std::string& script, const DeviceInfo& device, const std::vector<Case>& cases) {
    Arguments names;
    for (const Case& row : cases) names.emplace_back(row.name);
    return run_peer_script(script, device, names);
}

std::string describe_speed(double work, double seconds, Unit unit) {
    const double rate = work / seconds / (unit == Unit::operations ? 1e12 : 1e9);
    const std::string_view name = unit == Unit::bytes ? "GB/s" : unit == Unit::operations ? "TFLOP/s" : "G/s";
    return text("{:9.3f} ms {:8.{}f} {:<7}", seconds * 1e3, rate, rate < 10 ? 3 : 1, name);
}

std::string describe(const Case& row, const Measurement& ours, const PeerFigures& peers) {
    const std::string line = text("{:<30}{}", ours.size, describe_speed(ours.work, ours.seconds, row.unit));
    std::optional<double> theirs = ours.serial_seconds;
    if (const auto peer = peers.find(row.name); peer != peers.end() && !theirs) {
        if (ours.scale != Scale::full) return text("{}{:9.3f} ms at the full size", line, peer->second * 1e3);
        theirs = peer->second;
    }
    if (!theirs) return line.substr(0, line.find_last_not_of(' ') + 1);
    return text("{}{} {:6.2f}", line, describe_speed(ours.work, *theirs, row.unit), *theirs / ours.seconds);
}

Result<void> run(const Settings& settings) {
    const std::vector<Case> cases = LW_TRY(choose_cases(settings.only));
    const Device device = LW_TRY(Device::open(settings.device));
    const DeviceInfo& info = device.info();
    const Scale scale = settings.small ? Scale::small : info.is_software ? Scale::reduced : Scale::full;
    const PeerFigures peers = settings.peer.empty() ? PeerFigures() : LW_TRY(run_peers(settings.peer, info, cases));

    std::puts(text("algorithms on {} ({})", info.name, info.model).c_str());
    std::puts(text("{:<20}{:<30}{:>12}{:>29}{:>24}", "case", "size", "ours", "peer", "ratio").c_str());
    std::string failures;
    for (const Case& row : cases) {
        const Result<Measurement> ours = measure(device, row, scale);
        const bool has_failed = !ours && !is_beyond_device(ours.error());
        if (has_failed) failures.append(failures.empty() ? "" : ", ").append(row.name);
        const std::string outcome = ours ? describe(row, *ours, peers)
                                         : text("{}: {}", has_failed ? "failed" : "skipped", ours.error().message());
        std::puts(text("{:<20}{}", row.name, outcome).c_str());
        std::fflush(stdout);
    }
    if (!failures.empty()) return failure(ErrorKind::kernel_fault, "these cases failed: {}", failures);
    return {};
}

}  // namespace
}  // namespace algo_bench

Command bench_algo_command() {
    const auto settings = std::make_shared<algo_bench::Settings>();
    return {
        .name = "bench algo",
        .help = "Measure the algorithm library, beside NVIDIA's libraries or the standard one",
        .options =
            {
                {.names = "--device",
                 .help = "cuda[:N], webgpu[:N] or cpu; the best one by default",
                 .value = &settings->device},
                {.names = "--only",
                 .help = "A case, or a family such as gemm; may be repeated",
                 .value = &settings->only},
                {.names = "--peer",
                 .help = "The path of bench/algo_peers.py, which needs PyTorch and CuPy",
                 .value = &settings->peer},
                {.names = "--small",
                 .help = "Check each case at a tiny size, and time one call",
                 .value = &settings->small},
            },
        .run = [settings] { return algo_bench::run(*settings); },
    };
}

}  // namespace lanewise::cli
