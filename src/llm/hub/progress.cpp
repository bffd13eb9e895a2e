#include "llm/hub/progress.hpp"

#include "message/message.hpp"

#include <unistd.h>
#include <indicators/progress_bar.hpp>

#include <cstdio>

namespace lanewise::llm::hub {
namespace {

constexpr std::chrono::milliseconds redraw_interval(100);
/// A smaller file is announced but not tracked in a log.
constexpr std::uint64_t smallest_logged = 10'000'000;
/// With the bar and the sizes, a label this long still fits 80 columns.
constexpr std::size_t longest_bar_label = 32;

std::size_t percent(std::uint64_t done, std::uint64_t total) {
    return done >= total ? 100 : static_cast<std::size_t>(100 * static_cast<double>(done) / static_cast<double>(total));
}

}  // namespace

std::string readable_size(std::uint64_t bytes) {
    const auto size = static_cast<double>(bytes);
    if (size >= 1e9) return text("{:.2f} GB", size / 1e9);
    if (size >= 1e6) return text("{:.1f} MB", size / 1e6);
    if (size >= 1e3) return text("{:.1f} kB", size / 1e3);
    return text("{} B", bytes);
}

Progress::Progress(std::string label, std::uint64_t done, std::uint64_t total)
    : label_(std::move(label)), total_(total), shown_percent_(percent(done, total)) {
    if (isatty(STDERR_FILENO) == 0) {
        const std::string resuming = done > 0 ? ", resuming at " + readable_size(done) : "";
        std::fputs(text("downloading {} ({}{})\n", label_, readable_size(total), resuming).c_str(), stderr);
        return;
    }
    namespace option = indicators::option;
    bar_ = std::make_unique<indicators::ProgressBar>(
        option::BarWidth{18}, option::PrefixText{text("{:{}.{}} ", label_, longest_bar_label, longest_bar_label)},
        option::ShowPercentage{true}, option::Stream{std::cerr});
    update(done);
}

Progress::~Progress() {
    if (bar_ && !bar_->is_completed()) std::fputc('\n', stderr);
}

void Progress::update(std::uint64_t done) {
    const std::size_t reached = percent(done, total_);
    const auto now = std::chrono::steady_clock::now();
    const bool due = bar_ ? !bar_->is_completed() && (reached == 100 || now - shown_at_ >= redraw_interval)
                          : total_ >= smallest_logged && reached / 10 > shown_percent_ / 10;
    if (!due) return;
    shown_percent_ = reached;
    shown_at_ = now;
    const std::string sizes = text("{} / {}", readable_size(done), readable_size(total_));
    if (bar_) {
        bar_->set_option(indicators::option::PostfixText{sizes});
        bar_->set_progress(reached);
    } else {
        std::fputs(text("  {}: {}% ({})\n", label_, reached, sizes).c_str(), stderr);
    }
}

}  // namespace lanewise::llm::hub
