#include "runtime/host/event_loop.hpp"

#include "runtime/browser/library.hpp"

#include <list>

namespace lanewise::host::page {
namespace {

struct Waiter {
    Condition is_met;
    std::function<void()> action;
};

std::list<Waiter>& waiters() {
    static auto& all = *new std::list<Waiter>;
    return all;
}

bool is_pass_due = false;
bool is_in_pass = false;

/// An action may meet the condition of any waiter, so the search starts again after each.
void run_pass() {
    is_pass_due = false;
    is_in_pass = true;
    for (auto next = waiters().begin(); next != waiters().end();) {
        if (!next->is_met()) {
            ++next;
            continue;
        }
        const Waiter ready = std::move(*next);
        waiters().erase(next);
        ready.action();
        next = waiters().begin();
    }
    is_in_pass = false;
}

}  // namespace

void when(Condition is_met, std::function<void()> action) {
    waiters().push_back({std::move(is_met), std::move(action)});
    wake();
}

void wake() {
    if (!std::exchange(is_pass_due, true)) lanewise_call_soon(run_pass);
}

bool may_block() { return lanewise_can_suspend() && !is_in_pass; }

Result<void> block_until(const Condition& is_met) {
    while (!is_met()) {
        LW_TRY(check_may_block());
        lanewise_suspend();
    }
    return {};
}

}  // namespace lanewise::host::page
