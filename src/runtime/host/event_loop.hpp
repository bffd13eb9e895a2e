#pragma once
// Waiting where one thread is all there is. In a browser nothing happens until control returns to the page, so a wait
// is a condition that is tested after each event. Code that serves every platform awaits `Until` before it blocks.

#include "runtime/host/system.hpp"

#include <lanewise/result.hpp>

#include <coroutine>
#include <functional>
#include <memory>
#include <utility>

namespace lanewise::host {

using Condition = std::function<bool()>;

// These exist only in a browser.
namespace page {
/// Calls `action` once `is_met`, from the event loop and never from this call.
void when(Condition is_met, std::function<void()> action);
/// Has the conditions tested soon.
void wake();
/// Only `main` may, and only in a program that was linked with -sJSPI.
bool may_block();
/// Lets the page run meanwhile. An error if it would have to and may not.
Result<void> block_until(const Condition& is_met);
}  // namespace page

inline bool may_block() {
    if constexpr (is_browser) return page::may_block();
    return true;
}

inline Result<void> check_may_block() {
    if (may_block()) return {};
    return std::unexpected(
        Error(ErrorKind::unsupported, "a browser cannot block for the GPU; use co_await, with the call's _async form"));
}

/// To be called after a change that some `Until` may be waiting for.
inline void note_change() {
    if constexpr (is_browser) page::wake();
}

/// In a browser, `co_await` suspends until the condition is met, so that the blocking wait which follows returns at
/// once. Elsewhere it does nothing. A coroutine that is destroyed meanwhile is not resumed.
class [[nodiscard]] Until {
public:
    Until() = default;
    explicit Until(Condition is_met) {
        if constexpr (is_browser) is_met_ = std::make_shared<Condition>(std::move(is_met));
    }

    [[nodiscard]] bool await_ready() const { return !is_met_ || (*is_met_)(); }
    void await_suspend([[maybe_unused]] std::coroutine_handle<> coroutine) const {
        if constexpr (is_browser) {
            const std::weak_ptr waiter = is_met_;
            page::when([waiter] { return waiter.expired() || (*waiter.lock())(); },
                       [waiter, coroutine] {
                           if (!waiter.expired()) coroutine.resume();
                       });
        }
    }
    void await_resume() const {}

private:
    std::shared_ptr<Condition> is_met_;
};

}  // namespace lanewise::host
