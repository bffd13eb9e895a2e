#pragma once
// A thread of attention without tensor cores. It holds its own rows, and reads the other side's from memory, where
// its neighbours find them in the cache. Rows are aligned, and as long as `padded` says.

#include "algo/attention/heads.hpp"
#include "algo/attention/tuning.hpp"

#include <lanewise/detail/algo/arguments.hpp>
#include <lanewise/group.hpp>
#include <lanewise/vec.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>

namespace lanewise::algo::detail {

/// The other side's rows of one step. The last one stands in for any beyond it.
struct StepRows {
    const tile::detail::Plane<const float>& plane;
    std::uint32_t first;

    const float* operator[](std::uint32_t i) const { return plane.at(std::min(first + i, plane.rows - 1), 0); }
};

/// On a GPU, a few neighbouring threads share one row.
class LaneWorker {
    using Four = Vec<float, 4>;
    static constexpr std::uint32_t fours = plain_lane_size / 4;

public:
    static constexpr std::uint32_t threads = plain_threads;
    static constexpr std::uint32_t backward_step_rows = plain_backward_gpu_rows;
    /// A number for each of the thread's rows.
    using Numbers = Vec<float, 1>;
    using Held = float[plain_lane_size];

    static std::uint32_t padded(std::uint32_t size) { return std::bit_ceil(std::max(size, plain_lane_size)); }
    static std::uint32_t group_rows(std::uint32_t size) { return threads * plain_lane_size / size; }

    LaneWorker(Group<threads> group, std::uint32_t size, std::uint32_t top)
        : subgroup_(group.subgroup()),
          lanes_(size / plain_lane_size),
          lane_(group.local_id() % lanes_),
          row_(top + group.local_id() / lanes_) {
        target::only<target::Feature::ptx, target::Feature::wgsl, target::Feature::check>();
    }

    /// Calls `visit(index in Numbers, row)`.
    void for_each_row(auto visit) const { visit(0U, row_); }
    [[nodiscard]] bool speaks_for_rows() const { return lane_ == 0; }

    static void clear(Held& held) {
        tile::detail::repeat<plain_lane_size>([&](std::uint32_t i) { held[i] = 0; });
    }
    void load(Held& held, const tile::detail::Plane<const float>& from) const {
        visit(from.at(std::min(row_, from.rows - 1), 0), [&](std::uint32_t i, float value) { held[i] = value; });
    }
    void store(const tile::detail::Plane<float>& to, const Held& held, Numbers factor) const {
        if (row_ >= to.rows) return;
        Four* const own = reinterpret_cast<Four*>(to.at(row_, 0)) + lane_;
        tile::detail::repeat<fours>([&](std::uint32_t i) {
            const float* const four = held + 4 * i;
            own[i * lanes_] = {four[0] * factor[0], four[1] * factor[0], four[2] * factor[0], four[3] * factor[0]};
        });
    }

    template <std::uint32_t Step>
    void dot(Numbers (&sums)[Step], const Held& held, StepRows others) const {
        tile::detail::repeat<Step>([&](std::uint32_t j) {
            sums[j][0] = 0;
            visit(others[j], [&](std::uint32_t i, float value) { sums[j][0] += held[i] * value; });
        });
        LW_UNROLL_BY(1)
        for (std::uint32_t mask = 1; mask < lanes_; mask *= 2) {
            tile::detail::repeat<Step>([&](std::uint32_t j) { sums[j][0] += subgroup_.shuffle_xor(sums[j][0], mask); });
        }
    }
    /// held = held * decay + the other rows, weighted.
    template <std::uint32_t Step>
    void add(Held& held, Numbers decay, const Numbers (&weights)[Step], StepRows others) const {
        tile::detail::repeat<plain_lane_size>([&](std::uint32_t i) { held[i] *= decay[0]; });
        tile::detail::repeat<Step>([&](std::uint32_t j) {
            visit(others[j], [&](std::uint32_t i, float value) { held[i] += weights[j][0] * value; });
        });
    }

private:
    void visit(const float* row, auto take) const {
        const Four* const own = reinterpret_cast<const Four*>(row) + lane_;
        tile::detail::repeat<fours>([&](std::uint32_t i) {
            const Four four = own[i * lanes_];
            tile::detail::repeat<4>([&](std::uint32_t k) { take(4 * i + k, four[k]); });
        });
    }

    Subgroup subgroup_;
    std::uint32_t lanes_;
    std::uint32_t lane_;
    std::uint32_t row_;
};

/// On the CPU, one thread has a row in each lane of its vectors. Its calls are those of a LaneWorker.
class VectorWorker {
public:
    static constexpr std::uint32_t threads = 1;
    static constexpr std::uint32_t backward_step_rows = plain_step_rows;
    using Numbers = Vec<float, plain_cpu_rows>;
    using Held = Numbers[largest_head];

    static std::uint32_t padded(std::uint32_t size) { return round_up(size, 4); }
    static std::uint32_t group_rows(std::uint32_t /*size*/) { return plain_cpu_rows; }

    VectorWorker(Group<1> /*group*/, std::uint32_t size, std::uint32_t top) : size_(size), top_(top) {
        target::only<target::Feature::cpu>();
    }

    void for_each_row(auto visit) const {
        LW_UNROLL_BY(1)
        for (std::uint32_t lane = 0; lane < plain_cpu_rows; ++lane) visit(lane, top_ + lane);
    }
    [[nodiscard]] static bool speaks_for_rows() { return true; }

    void clear(Held& held) const { std::fill_n(held, size_, Numbers{}); }
    void load(Held& held, const tile::detail::Plane<const float>& from) const {
        for_each_row([&](std::uint32_t lane, std::uint32_t row) {
            const float* const values = from.at(std::min(row, from.rows - 1), 0);
            for (std::size_t i = 0; i < size_; ++i) held[i][lane] = values[i];
        });
    }
    void store(const tile::detail::Plane<float>& to, const Held& held, const Numbers& factor) const {
        for_each_row([&](std::uint32_t lane, std::uint32_t row) {
            if (row >= to.rows) return;
            float* const values = to.at(row, 0);
            for (std::size_t i = 0; i < size_; ++i) values[i] = held[i][lane] * factor[lane];
        });
    }

    template <std::uint32_t Step>
    void dot(Numbers (&sums)[Step], const Held& held, StepRows others) const {
        Vector own[Step] = {};
        for (std::size_t i = 0; i < size_; ++i) {
            LW_UNROLL
            for (std::uint32_t j = 0; j < Step; ++j) own[j] += vector(held[i]) * others[j][i];
        }
        LW_UNROLL
        for (std::uint32_t j = 0; j < Step; ++j) vector(sums[j]) = own[j];
    }
    template <std::uint32_t Step>
    void add(Held& held, const Numbers& decay, const Numbers (&weights)[Step], StepRows others) const {
        for (std::size_t i = 0; i < size_; ++i) {
            Vector sum = vector(held[i]) * vector(decay);
            LW_UNROLL
            for (std::uint32_t j = 0; j < Step; ++j) sum += vector(weights[j]) * others[j][i];
            vector(held[i]) = sum;
        }
    }

private:
    using Vector = float __attribute__((ext_vector_type(plain_cpu_rows)));
    static Vector& vector(Numbers& numbers) { return *reinterpret_cast<Vector*>(&numbers); }
    static const Vector& vector(const Numbers& numbers) { return *reinterpret_cast<const Vector*>(&numbers); }

    std::size_t size_;
    std::uint32_t top_;
};

}  // namespace lanewise::algo::detail
