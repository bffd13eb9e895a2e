#include "formats/obj/polygons.hpp"

#include <algorithm>

namespace lanewise::formats::obj {
namespace {

/// Positive where `c` is to the left of the line from `a` to `b`.
double side_of(glm::dvec2 a, glm::dvec2 b, glm::dvec2 c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

glm::dvec3 exact_area_vector(std::span<const Vector3> corners) {
    glm::dvec3 sum(0);
    const glm::dvec3 origin = corners[0];
    for (std::size_t i = 2; i < corners.size(); ++i) {
        sum += glm::cross(glm::dvec3(corners[i - 1]) - origin, glm::dvec3(corners[i]) - origin);
    }
    return sum;
}

}  // namespace

Vector3 area_vector(std::span<const Vector3> corners) { return glm::clamp(exact_area_vector(corners), -1e30, 1e30); }

/// Drops the axis nearest the normal, so that the polygon winds anticlockwise.
void Triangulator::flatten(std::span<const Vector3> corners) {
    const glm::dvec3 normal = exact_area_vector(corners);
    const glm::dvec3 size = glm::abs(normal);
    const int axis = size.x > size.y && size.x > size.z ? 0 : size.y > size.z ? 1 : 2;
    const int x = (axis + (normal[axis] < 0 ? 2 : 1)) % 3;
    const int y = 3 - axis - x;
    const auto count = static_cast<std::uint32_t>(corners.size());
    ring_.clear();
    for (std::uint32_t i = 0; i < count; ++i) {
        ring_.push_back({{corners[i][x], corners[i][y]}, (i + count - 1) % count, (i + 1) % count});
    }
}

double Triangulator::turn_at(std::uint32_t corner) const {
    return side_of(ring_[ring_[corner].previous].at, ring_[corner].at, ring_[ring_[corner].next].at);
}

bool Triangulator::is_ear(std::uint32_t corner) const {
    if (turn_at(corner) <= 0) return false;
    const glm::dvec2 a = ring_[ring_[corner].previous].at;
    const glm::dvec2 b = ring_[corner].at;
    const glm::dvec2 c = ring_[ring_[corner].next].at;
    return std::ranges::none_of(dents_, [&](std::uint32_t dent) {
        const glm::dvec2 at = ring_[dent].at;
        // The two ends of a doubled edge are each in the ring twice.
        if (at == a || at == b || at == c) return false;
        return side_of(a, b, at) >= 0 && side_of(b, c, at) >= 0 && side_of(c, a, at) >= 0;
    });
}

bool Triangulator::clip_ears() {
    std::uint32_t corner = 1;
    std::size_t passed_over = 0;
    for (std::size_t left = ring_.size(); left > 2;) {
        const std::uint64_t tests = dents_.size() + 1;
        if (tests > tests_left_) return false;
        tests_left_ -= tests;
        // After a round with no ear, a corner with no area goes. After two, the polygon crosses itself, and any does.
        const bool is_forced = passed_over >= 2 * left || (passed_over >= left && turn_at(corner) == 0);
        const auto [at, previous, next] = ring_[corner];
        if (is_forced || is_ear(corner)) {
            triangles_.insert(triangles_.end(), {previous, corner, next});
            ring_[previous].next = next;
            ring_[next].previous = previous;
            std::erase_if(dents_, [&](std::uint32_t dent) {
                return dent == corner || ((dent == previous || dent == next) && turn_at(dent) > 0);
            });
            --left;
            passed_over = 0;
        } else {
            ++passed_over;
        }
        corner = next;
    }
    return true;
}

std::span<const std::uint32_t> Triangulator::cut(std::span<const Vector3> corners) {
    triangles_.clear();
    dents_.clear();
    if (corners.size() > 3) {
        flatten(corners);
        for (std::uint32_t corner = 0; corner < ring_.size(); ++corner) {
            if (turn_at(corner) <= 0) dents_.push_back(corner);
        }
    }
    if (!dents_.empty()) return clip_ears() ? triangles_ : std::span<const std::uint32_t>();
    for (std::uint32_t corner = 2; corner < corners.size(); ++corner) {
        triangles_.insert(triangles_.end(), {0, corner - 1, corner});
    }
    return triangles_;
}

}  // namespace lanewise::formats::obj
