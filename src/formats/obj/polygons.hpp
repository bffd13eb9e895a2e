#pragma once

#include <lanewise/maths.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace lanewise::formats::obj {

/// Twice the area of a polygon, along its normal.
Vector3 area_vector(std::span<const Vector3> corners);

/// Cuts polygons into triangles. One serves a whole file, and bounds the work spent on it.
class Triangulator {
public:
    /// Of a concave face's corners against its possible triangles, over the whole file.
    explicit Triangulator(std::uint64_t most_tests) : tests_left_(most_tests) {}

    /// Three places in `corners` for each of its `size() - 2` triangles, which wind as it does. It may be concave, and
    /// may reach holes by doubled edges. Empty once the tests have run out.
    std::span<const std::uint32_t> cut(std::span<const Vector3> corners);

private:
    struct Corner {
        glm::dvec2 at;
        std::uint32_t previous;
        std::uint32_t next;
    };

    void flatten(std::span<const Vector3> corners);
    [[nodiscard]] double turn_at(std::uint32_t corner) const;
    [[nodiscard]] bool is_ear(std::uint32_t corner) const;
    bool clip_ears();

    std::uint64_t tests_left_;
    std::vector<Corner> ring_;
    std::vector<std::uint32_t> dents_;  ///< Corners that are not convex: only they can spoil an ear.
    std::vector<std::uint32_t> triangles_;
};

}  // namespace lanewise::formats::obj
