#pragma once
// Gives each node its turn, depth first and from left to right, with no recursion. A node that must wait for the
// device is put aside until nothing else can be queued, so the order of turns never depends on the device's timing.

#include "runtime/lazy/operation_state.hpp"
#include "runtime/lazy/placement.hpp"

#include <lanewise/task.hpp>

#include <cstddef>
#include <deque>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace lanewise::detail {

/// Lets another thread stop a run between two turns.
struct StopRequest {
    std::recursive_mutex turn;  ///< Held during each, whose action may itself make the request.
    bool is_made = false;
};

class Run {
public:
    /// One that can be stopped is being awaited. In a browser it suspends wherever another would block.
    explicit Run(Placement& placement, StopRequest* stop = nullptr)
        : placement_(placement), stop_(stop), suspends_(host::is_browser && stop != nullptr) {}

    /// Runs `root`, which has not run, closes the placement, and gives the node's value.
    Task<Result<Box*>> complete(Node root);

private:
    /// A node that is needed and not yet done.
    struct Visit {
        Node node;
        Frontier after;         ///< The work that the node's own comes after.
        bool is_owned = false;  ///< By this run, and not by another.
        std::size_t next_input = 0;
        std::size_t missing_inputs = 0;
        bool is_suspended = false;  ///< Until no input is missing.
        std::vector<Visit*> dependents;
    };

    Task<Result<void>> drive();
    Visit& visit_for(const Node& node, const Frontier& after);
    /// Visits the next input. Returns whether they are all done.
    bool advance(Visit& visit);
    /// Gathers the inputs, and returns whether the node is to act now.
    bool conclude(Visit& visit);
    /// Suspends until the work has ended: all of it, or that of other runs alone.
    Task<void> await_work(const Frontier& frontier, bool with_own) const;
    /// Adds the inputs' work to `visit.after`, and returns any failure of theirs that is known.
    Result<void> gather(Visit& visit) const;
    /// An error ends the run. That of the action is the node's.
    Result<void> act(Visit& visit);
    void finish(Visit& visit, const Result<void>& outcome);
    void leave(Visit& visit);
    [[nodiscard]] bool has_other_run_let_go() const;
    Result<void> wait_for_other_runs();
    void give_up_the_rest();

    Placement& placement_;
    StopRequest* stop_;
    bool suspends_;
    std::unordered_map<const OperationState*, Visit> visits_;
    std::vector<Visit*> active_;      ///< A stack.
    std::deque<Visit*> for_device_;   ///< Put aside until their work has ended.
    std::vector<Visit*> for_others_;  ///< Claimed by other runs.
};

}  // namespace lanewise::detail
