#pragma once
// A stream as one run sees it. A stream keeps only its first fault, which hides any other, so a fault is charged to
// its launch and to all the lane's later work.

#include "runtime/stream_state.hpp"

#include <cstdint>
#include <mutex>
#include <optional>

namespace lanewise::detail {

/// Any thread may ask about its work, even after the run has ended.
class Lane {
public:
    /// With a role the stream is a spare one, on loan until `close`. With none it is someone else's.
    Lane(std::uint64_t run, Shared<StreamState> stream, std::optional<StreamRole> role);

    /// Waits for the work up to `sequence`, and returns the fault that is charged to it.
    Result<void> confirm(std::uint64_t sequence);
    /// What `confirm` would return, if that is known with no wait.
    std::optional<Result<void>> verdict(std::uint64_t sequence);
    bool has_failed();
    /// Waits for a spare stream, and gives it back.
    void close();

    const std::uint64_t run;
    const Shared<StreamState> stream;
    const std::optional<StreamRole> role;

private:
    [[nodiscard]] std::optional<Result<void>> known_verdict(std::uint64_t sequence) const;
    /// Needs: the work up to `sequence` has ended.
    void judge(std::uint64_t sequence);

    std::mutex mutex_;
    std::uint64_t clean_through_ = 0;
    std::optional<Error> fault_;
};

}  // namespace lanewise::detail
