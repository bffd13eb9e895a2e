#include "runtime/lazy/operation_state.hpp"

#include <condition_variable>
#include <mutex>
#include <utility>

namespace lanewise::detail {
namespace {

/// For runs on different threads that share a node. That is rare, so one serves all nodes.
struct Changes {
    std::mutex mutex;
    std::condition_variable happened;
    std::atomic<std::size_t> waiters = 0;
};

Changes& changes() {
    static Changes& only = *new Changes;  // An awaited run may outlive `main`.
    return only;
}

}  // namespace

Box::~Box() = default;

template <>
void retain(OperationState* object) noexcept {
    object->add_reference();
}

/// A node holds its inputs, and so may its action and its value. To destroy them in turn keeps the stack shallow.
template <>
void release(OperationState* object) noexcept {
    if (!object->drop_reference()) return;
    thread_local OperationState* waiting = nullptr;
    thread_local bool is_destroying = false;
    object->next_to_destroy = std::exchange(waiting, object);
    if (std::exchange(is_destroying, true)) return;
    while (waiting != nullptr) delete std::exchange(waiting, waiting->next_to_destroy);
    is_destroying = false;
}

bool OperationState::claim() {
    Stage expected = Stage::unclaimed;
    if (!stage_.compare_exchange_strong(expected, Stage::claimed)) return false;
    claimant_ = std::this_thread::get_id();
    return true;
}

void OperationState::give_up() { leave(Stage::unclaimed); }

void OperationState::publish(const Result<void>& outcome) {
    if (!outcome) error = outcome.error();
    action.reset();
    inputs = std::vector<Node>();
    continuation = {};
    leave(Stage::done);
}

void OperationState::leave(Stage next) {
    claimant_ = std::thread::id();
    stage_ = next;
    host::note_change();
    if (changes().waiters.load() == 0) return;
    const std::scoped_lock lock(changes().mutex);
    changes().happened.notify_all();
}

void OperationState::wait_until(const std::function<bool()>& has_changed) {
    std::unique_lock lock(changes().mutex);
    ++changes().waiters;
    changes().happened.wait(lock, has_changed);
    --changes().waiters;
}

Node or_failure(Node node) {
    if (node) return node;
    return make_failure({ErrorKind::invalid_argument, "an operation is empty: it was moved from, or never made"});
}

Node make_step(Timing timing, Action* action, std::span<Node> inputs) {
    Node node = make_counted<OperationState>();
    node->timing = timing;
    node->action.reset(action);
    node->inputs.reserve(inputs.size());
    for (Node& input : inputs) node->inputs.push_back(or_failure(std::move(input)));
    return node;
}

Node make_value(Box* value) {
    Node node = make_counted<OperationState>();
    node->value.reset(value);
    node->publish({});
    return node;
}

Node make_failure(Error error) {
    Node node = make_counted<OperationState>();
    node->publish(std::unexpected(std::move(error)));
    return node;
}

}  // namespace lanewise::detail
