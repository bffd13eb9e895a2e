// The three ways to run an operation: a wait, a co_await and a recording.

#include "runtime/host/spare_threads.hpp"
#include "runtime/internals.hpp"
#include "runtime/lazy/run.hpp"
#include "runtime/lazy/scheduler.hpp"
#include "runtime/lazy/transcriber.hpp"

#include <optional>
#include <utility>

namespace lanewise::detail {

Result<Box*> run(const Node& root) {
    LW_TRY(host::check_may_block());
    Scheduler scheduler;
    return Run(scheduler).complete(root).get();
}

Result<Recording> record(const Node& root, const Stream& stream, Box*& value) {
    return stream.record([&]() -> Result<void> {
        Transcriber transcriber(*LW_TRY(Internals::of(stream)));
        value = LW_TRY(Run(transcriber).complete(root).get());
        return {};
    });
}

class AwaitedRun : public Counted {
public:
    explicit AwaitedRun(Node root) : root_(std::move(root)) {}

    Task<void> run() {
        Scheduler scheduler;
        Run run(scheduler, &stop_);
        outcome_ = co_await run.complete(root_);
    }

    /// Runs it, the first time.
    const Result<Box*>& outcome() {
        if (!outcome_) run().get();
        return *outcome_;
    }

    void abandon() {
        const std::scoped_lock lock(stop_.turn);
        stop_.is_made = true;
    }
    bool is_abandoned() {
        const std::scoped_lock lock(stop_.turn);
        return stop_.is_made;
    }

private:
    Node root_;
    StopRequest stop_;
    std::optional<Result<Box*>> outcome_;
};

template <>
void retain(AwaitedRun* object) noexcept {
    object->add_reference();
}

template <>
void release(AwaitedRun* object) noexcept {
    if (object->drop_reference()) delete object;
}

AwaitableRun::AwaitableRun(Node root) : run_(make_counted<AwaitedRun>(std::move(root))) {}

AwaitableRun::~AwaitableRun() {
    if (run_) run_->abandon();
}

bool AwaitableRun::await_suspend(std::coroutine_handle<> coroutine) const {
    if constexpr (host::is_browser) {
        const auto run_and_resume = [](Shared<AwaitedRun> awaited, std::coroutine_handle<> waiting) -> Task<void> {
            co_await awaited->run();
            if (!awaited->is_abandoned()) waiting.resume();
        };
        host::page::when([] { return true; }, [=, awaited = run_] { spawn(run_and_resume(awaited, coroutine)); });
        return true;
    }
    // With no thread to be had, the coroutine carries on here and `finish` blocks.
    return host::run_on_spare_thread([awaited = run_, coroutine]() mutable {
        awaited->outcome();
        const bool is_abandoned = awaited->is_abandoned();
        awaited = {};
        if (!is_abandoned) coroutine.resume();
    });
}

Result<Box*> AwaitableRun::finish() const { return run_->outcome(); }

}  // namespace lanewise::detail
