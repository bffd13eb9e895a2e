#pragma once
// The device work that something depends on, directly or not: the last of it on each lane.

#include "runtime/lazy/lane.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

namespace lanewise::detail {

struct LanePoint {
    std::shared_ptr<Lane> lane;
    std::uint64_t sequence;
};

class Frontier {
public:
    void add(const LanePoint& point) {
        const auto same = std::ranges::find(points_, point.lane, &LanePoint::lane);
        if (same == points_.end()) {
            points_.push_back(point);
        } else {
            same->sequence = std::max(same->sequence, point.sequence);
        }
    }
    void add(const Frontier& other) {
        for (const LanePoint& point : other.points_) add(point);
    }

    [[nodiscard]] bool covers(const Lane& lane, std::uint64_t sequence) const {
        return std::ranges::any_of(
            points_, [&](const LanePoint& point) { return point.lane.get() == &lane && point.sequence >= sequence; });
    }
    [[nodiscard]] const std::vector<LanePoint>& points() const { return points_; }

    /// Waits for all the work, and returns a fault that is charged to it.
    [[nodiscard]] Result<void> confirm() const {
        for (const LanePoint& point : points_) LW_TRY(point.lane->confirm(point.sequence));
        return {};
    }

    /// The run that recorded some of the work in place of queueing it, or 0.
    std::uint64_t recorded_by = 0;

private:
    std::vector<LanePoint> points_;
};

}  // namespace lanewise::detail
