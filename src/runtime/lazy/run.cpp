#include "runtime/lazy/run.hpp"

#include "message/message.hpp"

#include <algorithm>
#include <exception>
#include <new>
#include <ranges>
#include <tuple>
#include <utility>

namespace lanewise::detail {
namespace {

/// Other threads may be waiting for the node, so nothing that the user's function throws may leave the run.
Result<void> act_safely(Action& action, Turn turn) {
    try {
        return action.act(turn);
    } catch (const std::bad_alloc&) {
        return failure(ErrorKind::out_of_memory, "the host ran out of memory in an operation; work in slices");
    } catch (const std::exception& exception) {
        return failure(ErrorKind::invalid_argument, "an operation's function threw: {}", exception.what());
    } catch (...) {
        return failure(ErrorKind::invalid_argument, "an operation's function threw; return an error in a Result");
    }
}

Result<void> wait_for_device(Frontier& frontier) {
    if (frontier.recorded_by != 0) {
        return failure(ErrorKind::unsupported,
                       "record: a read or a host function depends on recorded work, and cannot be replayed; copy to "
                       "pinned memory, and use that after a replay");
    }
    LW_TRY(frontier.confirm());
    frontier = {};
    return {};
}

}  // namespace

Task<Result<Box*>> Run::complete(Node root) {
    visit_for(root, {});
    const Result<void> driven = co_await drive();
    if (suspends_) {
        for (StreamState* stream : placement_.borrowed_streams()) co_await stream->until_idle();
    }
    placement_.close();
    give_up_the_rest();
    LW_CO_TRY(driven);
    if (root->error) co_return std::unexpected(*root->error);
    co_return root->value.get();
}

Task<Result<void>> Run::drive() {
    while (!visits_.empty()) {
        if (!active_.empty()) {
            Visit& visit = *active_.back();
            active_.pop_back();
            if (!advance(visit)) continue;
            if (suspends_) {
                for (const Node& input : visit.node->inputs) co_await await_work(input->frontier, false);
            }
            if (conclude(visit)) LW_CO_TRY(act(visit));
        } else if (!for_device_.empty()) {
            Visit& visit = *for_device_.front();
            for_device_.pop_front();
            if (suspends_) co_await await_work(visit.after, true);
            if (const Result<void> ended = wait_for_device(visit.after); !ended) {
                finish(visit, ended);
                continue;
            }
            LW_CO_TRY(act(visit));
        } else {
            if (suspends_ && !for_others_.empty()) co_await host::Until([this] { return has_other_run_let_go(); });
            LW_CO_TRY(wait_for_other_runs());
        }
    }
    co_return {};
}

Task<void> Run::await_work(const Frontier& frontier, bool with_own) const {
    for (const LanePoint& point : frontier.points()) {
        if ((!with_own && point.lane->run == placement_.run) || point.lane->verdict(point.sequence)) continue;
        co_await point.lane->stream->until_ended(point.sequence);
        // At once, while the wait is sure not to block. The lane keeps the outcome.
        std::ignore = point.lane->confirm(point.sequence);
    }
}

Run::Visit& Run::visit_for(const Node& node, const Frontier& after) {
    const auto [entry, is_new] = visits_.try_emplace(node.get());
    Visit& visit = entry->second;
    if (!is_new) return visit;
    visit = {.node = node, .after = after, .is_owned = node->claim()};
    (visit.is_owned ? active_ : for_others_).push_back(&visit);
    return visit;
}

bool Run::advance(Visit& visit) {
    OperationState& node = *visit.node;
    while (visit.next_input < node.inputs.size()) {
        const Node& input = node.inputs[visit.next_input++];
        if (input->is_done()) continue;
        active_.push_back(&visit);
        visit_for(input, visit.after).dependents.push_back(&visit);
        ++visit.missing_inputs;
        return false;
    }
    visit.is_suspended = visit.missing_inputs > 0;
    return !visit.is_suspended;
}

bool Run::conclude(Visit& visit) {
    OperationState& node = *visit.node;
    const Result<void> gathered = gather(visit);
    if (gathered && node.action) {
        if (node.timing == Timing::queued) return true;
        for_device_.push_back(&visit);
        return false;
    }
    if (gathered) node.value = node.inputs.front()->value;
    finish(visit, gathered);
    return false;
}

Result<void> Run::gather(Visit& visit) const {
    for (const Node& input : visit.node->inputs) {
        if (input->error) return std::unexpected(*input->error);
        if (const std::uint64_t recorder = input->frontier.recorded_by; recorder != 0) {
            if (recorder != placement_.run) {
                return failure(ErrorKind::invalid_argument,
                               "an operation that has been recorded cannot be used again; replay the recording, or "
                               "wait for a shared operation before recording the rest");
            }
            visit.after.recorded_by = recorder;
        }
        for (const LanePoint& point : input->frontier.points()) {
            if (point.lane->run == placement_.run) {
                visit.after.add(point);
            } else {
                LW_TRY(point.lane->confirm(point.sequence));
            }
        }
    }
    for (const LanePoint& point : visit.after.points()) {
        LW_TRY(point.lane->verdict(point.sequence).value_or(Result<void>()));
    }
    return {};
}

Result<void> Run::act(Visit& visit) {
    std::unique_lock<std::recursive_mutex> lock;
    if (stop_ != nullptr) {
        lock = std::unique_lock(stop_->turn);
        if (stop_->is_made) return failure(ErrorKind::invalid_argument, "the operation was abandoned");
    }
    OperationState& node = *visit.node;
    const Result<void> outcome = act_safely(*node.action, Turn(node, placement_, visit.after));
    if (!outcome || !node.continuation) {
        finish(visit, outcome);
        return {};
    }
    node.action.reset();
    node.inputs.clear();
    node.inputs.push_back(std::exchange(node.continuation, {}));
    visit.next_input = 0;
    active_.push_back(&visit);
    return {};
}

void Run::finish(Visit& visit, const Result<void>& outcome) {
    visit.node->frontier = std::move(visit.after);
    visit.node->publish(outcome);
    leave(visit);
}

void Run::leave(Visit& visit) {
    for (Visit* dependent : visit.dependents | std::views::reverse) {
        if (--dependent->missing_inputs == 0 && std::exchange(dependent->is_suspended, false)) {
            active_.push_back(dependent);
        }
    }
    visits_.erase(visit.node.get());
}

bool Run::has_other_run_let_go() const {
    return !std::ranges::all_of(for_others_, [](const Visit* visit) { return visit->node->is_claimed(); });
}

Result<void> Run::wait_for_other_runs() {
    if (for_others_.empty()) {
        const Result<void> circular =
            failure(ErrorKind::invalid_argument, "an operation depends on itself, through one that a function gave");
        // They hold each other, so only this frees them.
        for (const auto& [key, visit] : visits_) visit.node->publish(circular);
        visits_.clear();
        return circular;
    }
    const auto is_claimed_here = [](const Visit* visit) { return visit->node->is_claimed_by_this_thread(); };
    if (!suspends_ && std::ranges::any_of(for_others_, is_claimed_here)) {
        return failure(ErrorKind::invalid_argument,
                       "wait: a function waits for an unfinished operation of the run that called it; return that "
                       "operation, or make it an input");
    }
    OperationState::wait_until([&] { return has_other_run_let_go(); });
    for (Visit* visit : std::exchange(for_others_, {})) {
        visit->is_owned = visit->node->claim();
        if (visit->is_owned) {
            active_.push_back(visit);
        } else if (visit->node->is_done()) {
            leave(*visit);
        } else {
            for_others_.push_back(visit);
        }
    }
    return {};
}

void Run::give_up_the_rest() {
    for (auto& [key, visit] : visits_) {
        if (!visit.is_owned) continue;
        // A node that has had its turn has let go of its inputs, so a later run could not learn of their faults.
        const Result<void> earlier = visit.node->action ? Result<void>() : wait_for_device(visit.after);
        earlier ? visit.node->give_up() : visit.node->publish(earlier);
    }
    visits_.clear();
}

}  // namespace lanewise::detail
