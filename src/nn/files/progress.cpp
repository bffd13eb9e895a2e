#include <lanewise/nn/progress.hpp>

#include "formats/system/files.hpp"
#include "message/message.hpp"

#include <indicators/progress_bar.hpp>

#include <cstdio>
#include <numeric>

namespace lanewise::nn {

namespace option = indicators::option;

struct ProgressBar::Bar {
    indicators::ProgressBar drawn{option::BarWidth{30}, option::ShowElapsedTime{true}, option::Stream{std::cerr}};
};

ProgressBar::ProgressBar(std::uint32_t steps)
    : bar_(formats::system::is_terminal(stderr) ? std::make_unique<Bar>() : nullptr), steps_(std::max(steps, 1U)) {}

ProgressBar::~ProgressBar() {
    if (bar_ && !bar_->drawn.is_completed()) std::fputc('\n', stderr);
}

void ProgressBar::show(std::span<const float> losses) {
    constexpr std::size_t averaged = 20;
    if (losses.empty()) return;
    const std::span last = losses.last(std::min(averaged, losses.size()));
    const std::string state = text("step {}/{}, loss {:.4f}", losses.size(), steps_,
                                   std::accumulate(last.begin(), last.end(), 0.0) / static_cast<double>(last.size()));
    const std::uint64_t percent = std::min<std::uint64_t>(100 * losses.size() / steps_, 100);
    if (bar_ && !bar_->drawn.is_completed()) {
        bar_->drawn.set_option(option::PostfixText{state});
        bar_->drawn.set_progress(percent);
    } else if (!bar_ && percent / 10 > std::exchange(tenths_, percent / 10)) {
        std::fputs((state + "\n").c_str(), stderr);
    }
}

}  // namespace lanewise::nn
