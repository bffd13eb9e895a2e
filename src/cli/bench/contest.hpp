#pragma once
// Times forms of one algorithm against each other, and checks what each of them computes.

#include "message/message.hpp"

#include <lanewise/lanewise.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::cli {

struct Rounds {
    std::uint32_t samples;
    std::uint32_t launches_per_sample;
};

template <class Output>
struct Form {
    std::string_view name;
    std::function<Result<void>(const Buffer<Output>&)> launch;
};

template <class Output>
struct Contest {
    std::string title;
    double work;  ///< In bytes or operations, for one launch.
    std::string_view unit;
    std::size_t output_size;
    Form<Output> forms[2];
    std::function<bool(const std::vector<Output>&)> is_right;
};

/// Prints both times, and the first form's speed over the second's. The forms take turns, so that a change of clock
/// speed falls on both, and the host never waits between samples.
template <class Output>
Result<void> hold(const Device& device, Rounds rounds, const Contest<Output>& contest) {
    const Stream stream = device.stream();
    Buffer<Output> outputs[2];
    for (std::size_t form = 0; form < 2; ++form) {
        outputs[form] = LW_TRY(device.alloc<Output>(contest.output_size));
        LW_TRY(contest.forms[form].launch(outputs[form]));
    }
    std::vector<Event> marks{LW_TRY(stream.mark())};
    for (std::uint32_t turn = 0; turn < 2 * rounds.samples; ++turn) {
        for (std::uint32_t launch = 0; launch < rounds.launches_per_sample; ++launch) {
            LW_TRY(contest.forms[turn % 2].launch(outputs[turn % 2]));
        }
        marks.push_back(LW_TRY(stream.mark()));
    }
    std::string line = text("{:<28}", contest.title);
    double medians[2];
    for (std::size_t form = 0; form < 2; ++form) {
        const std::string_view name = contest.forms[form].name;
        if (!contest.is_right(LW_TRY(outputs[form].read()))) {
            return failure(ErrorKind::kernel_fault, "the {} is wrong in {}", contest.title, name);
        }
        std::vector<double> seconds;
        for (std::size_t turn = form; turn + 1 < marks.size(); turn += 2) {
            seconds.push_back(LW_TRY(marks[turn + 1].seconds_since(marks[turn])) / rounds.launches_per_sample);
        }
        std::ranges::sort(seconds);
        medians[form] = seconds[seconds.size() / 2];
        line += text(" {} {:8.3f} ms {:8.1f} {:<7} ", name, medians[form] * 1e3, contest.work / medians[form] / 1e9,
                     contest.unit);
    }
    std::puts(text("{} ratio {:.3f}", line, medians[1] / medians[0]).c_str());
    std::fflush(stdout);
    return {};
}

}  // namespace lanewise::cli
