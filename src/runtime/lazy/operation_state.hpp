#pragma once
// A node of the graph. The run that claims it has it to itself until it is done, and from then on it is constant.

#include <lanewise/detail/steps.hpp>

#include "runtime/counted.hpp"
#include "runtime/lazy/frontier.hpp"

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

namespace lanewise::detail {

class OperationState : public Counted {
public:
    /// Whether the calling thread's run now has it.
    bool claim();
    /// Leaves it for another run to claim.
    void give_up();
    /// Makes it done, and lets go of what it needed, so that a chain's buffers are freed as it goes.
    void publish(const Result<void>& outcome);

    [[nodiscard]] bool is_claimed() const { return stage_.load() == Stage::claimed; }
    [[nodiscard]] bool is_done() const { return stage_.load() == Stage::done; }
    [[nodiscard]] bool is_claimed_by_this_thread() const { return claimant_.load() == std::this_thread::get_id(); }

    /// Blocks until `has_changed()`, which is asked again whenever any node is given up or published.
    static void wait_until(const std::function<bool()>& has_changed);

    Timing timing = Timing::queued;
    /// Null once it has had its turn. Its `continuation`, if it set one, then becomes the only input.
    std::unique_ptr<Action> action;
    std::vector<Node> inputs;
    Node continuation;

    std::shared_ptr<Box> value;
    std::optional<Error> error;
    /// With no `error`, a fault may still be charged to this.
    Frontier frontier;

    OperationState* next_to_destroy = nullptr;

private:
    enum class Stage : std::uint8_t { unclaimed, claimed, done };

    void leave(Stage next);

    std::atomic<Stage> stage_ = Stage::unclaimed;
    std::atomic<std::thread::id> claimant_;
};

/// `node`, or a failure if it is null.
Node or_failure(Node node);

}  // namespace lanewise::detail
