#include "runtime/backend.hpp"

namespace lanewise::detail {

Result<std::vector<double>> Fence::seconds_until(std::span<Fence* const> later) {
    // Step by step, since a driver may measure a long time less finely than a short one.
    std::vector<double> seconds;
    seconds.reserve(later.size());
    Fence* previous = this;
    for (Fence* next : later) {
        const double step = LW_TRY(next->seconds_since(*previous));
        seconds.push_back((seconds.empty() ? 0 : seconds.back()) + step);
        previous = next;
    }
    return seconds;
}

Result<Interval> Queue::time(const std::function<Result<void>()>& add) {
    Interval interval{.start = fence().value_or(nullptr)};
    LW_TRY(add());
    interval.end = fence().value_or(nullptr);
    return interval;
}

}  // namespace lanewise::detail
