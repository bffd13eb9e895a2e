#pragma once
// What /metrics reports, in Prometheus's text format.

#include "llm/generation/scheduler.hpp"

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <string>

namespace lanewise::cli::server {

/// Any thread may use it.
class Metrics {
public:
    std::atomic<std::uint64_t> prompt_tokens = 0, reused_tokens = 0, new_tokens = 0, abandoned = 0;

    /// Needs: `route` is one of a few fixed names.
    void count_reply(std::string_view route, int status);
    void time_first_token(double seconds);

    [[nodiscard]] std::string report(const llm::Activity& activity, const llm::Capacity& capacity,
                                     std::size_t open_choices) const;

private:
    static constexpr auto bounds =
        std::to_array({0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0});

    mutable std::mutex mutex_;
    std::map<std::pair<std::string, int>, std::uint64_t> replies_;
    std::array<std::uint64_t, bounds.size() + 1> waits_{};  ///< How many were within each bound, and in all.
    double waited_ = 0;
};

}  // namespace lanewise::cli::server
