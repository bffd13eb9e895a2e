#include "runtime/cpu/queue.hpp"

#include "runtime/cpu/host_program.hpp"
#include "runtime/host/parallel_copy.hpp"
#include "runtime/host/system.hpp"
#include "runtime/host/wakeup.hpp"

#include <atomic>
#include <cstring>
#include <mutex>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

namespace lanewise::cpu {
namespace {

/// The pool has a thread for every core, so the host must not spin for long.
constexpr host::Microseconds host_spin{50};
constexpr host::Microseconds queue_spin{400};
/// Together these bound the memory that a host far ahead of the device can tie up.
constexpr std::uint64_t most_queued_steps = 8192;
constexpr std::size_t most_deferred_write_bytes = 32 << 10;

class Fence final : public detail::Fence {
public:
    void reach() {
        time_ = host::Clock::now();
        reached_ = true;
        wakeup_.notify();
    }
    void block() {
        wakeup_.wait([this] { return reached_.load(); }, host_spin);
    }

    bool reached() override { return reached_.load(); }
    Result<void> wait() override {
        block();
        return {};
    }
    Result<double> seconds_since(detail::Fence& earlier) override {
        return std::chrono::duration<double>(time_ - static_cast<Fence&>(earlier).time_).count();
    }

private:
    host::Clock::time_point time_;
    std::atomic<bool> reached_ = false;
    host::Wakeup wakeup_;
};

struct Transfer {
    void* to;
    const void* from;
    std::size_t bytes;
};
struct Zero {
    void* to;
    std::size_t bytes;
};
struct Write {
    void* to;
    std::vector<std::byte> bytes;
};
struct Reach {
    std::shared_ptr<Fence> fence;
};
struct Await {
    std::shared_ptr<Fence> fence;
};
struct List final : detail::Sequence {
    std::vector<std::variant<Call, Transfer>> steps;
};
using Step = std::variant<Call, Transfer, Zero, Write, Reach, Await, std::shared_ptr<List>>;

void* pointer_to(detail::Location location) { return reinterpret_cast<void*>(location.address()); }

Call step_for(const detail::KernelCall& call) {
    Call step{static_cast<const HostProgram*>(call.program), call.count, detail::ArgumentCopy(call.arguments)};
    step.shared_bytes = call.shared_bytes;
    if (step.program->needs_views()) step.views.assign(call.views.begin(), call.views.end());
    return step;
}
Transfer step_for(const detail::Copy& copy) { return {pointer_to(copy.to), pointer_to(copy.from), copy.bytes}; }

class Queue final : public detail::Queue {
public:
    Result<void> start() {
        thread_ = LW_TRY(host::start_thread("lanewise-stream", [this] { serve(); }));
        return {};
    }

    ~Queue() override {
        if (!thread_) return;
        closing_ = true;
        arrived_.notify();
        host::join(*thread_);
    }

    Result<void> launch(const detail::KernelCall& call) override { return add(step_for(call)); }
    Result<void> copy(const detail::Copy& copy) override { return add(step_for(copy)); }
    Result<void> zero(detail::Location to, std::size_t bytes) override { return add(Zero{pointer_to(to), bytes}); }

    Result<void> write(detail::Location to, std::span<const std::byte> bytes) override {
        if (bytes.size() <= most_deferred_write_bytes && !idle()) {
            return add(Write{pointer_to(to), {bytes.begin(), bytes.end()}});
        }
        LW_TRY(finish());
        host::parallel_copy(pointer_to(to), bytes.data(), bytes.size());
        return {};
    }

    Result<void> read(std::span<std::byte> bytes, detail::Location from) override {
        LW_TRY(finish());
        host::parallel_copy(bytes.data(), pointer_to(from), bytes.size());
        return {};
    }

    Result<std::shared_ptr<detail::Fence>> fence() override { return add_fence(); }
    Result<void> wait_for(const std::shared_ptr<detail::Fence>& fence) override {
        return add(Await{std::static_pointer_cast<Fence>(fence)});
    }
    Result<void> replay(const std::shared_ptr<detail::Sequence>& sequence) override {
        return add(std::static_pointer_cast<List>(sequence));
    }

    Result<void> finish() override {
        if (!idle()) add_fence()->block();
        return {};
    }
    bool idle() override {
        const std::uint64_t added = added_.load();
        return ended_.load() >= added;
    }

    [[nodiscard]] std::uint64_t fault_address() const override { return 0; }
    [[nodiscard]] std::uint64_t peek_fault() const override { return fault_.load(); }
    std::uint64_t take_fault() override { return fault_.exchange(0); }

private:
    Result<void> add(Step step) {
        if (const std::uint64_t ended = ended_.load(); added_.load() - ended >= most_queued_steps) LW_TRY(finish());
        push(std::move(step));
        return {};
    }

    std::shared_ptr<Fence> add_fence() {
        auto fence = std::make_shared<Fence>();
        push(Reach{fence});
        return fence;
    }

    void push(Step step) {
        {
            const std::scoped_lock lock(mutex_);
            steps_.push_back(std::move(step));
            ++added_;
        }
        arrived_.notify();
    }

    void serve() {
        for (std::vector<Step> batch;; batch.clear()) {
            arrived_.wait([this] { return closing_.load() || !idle(); }, queue_spin);
            if (closing_.load() && idle()) return;
            {
                const std::scoped_lock lock(mutex_);
                batch.swap(steps_);
            }
            for (const Step& step : batch) {
                std::visit([this](const auto& each) { this->take(each); }, step);
                ++ended_;
            }
        }
    }

    void take(const Call& call) { call.program->run(call, fault_); }
    static void take(const Transfer& transfer) { host::parallel_copy(transfer.to, transfer.from, transfer.bytes); }
    static void take(const Zero& zero) { std::memset(zero.to, 0, zero.bytes); }
    static void take(const Write& write) { host::parallel_copy(write.to, write.bytes.data(), write.bytes.size()); }
    static void take(const Await& await) { await.fence->block(); }
    static void take(const Reach& reach) { reach.fence->reach(); }
    void take(const std::shared_ptr<List>& list) {
        for (const auto& step : list->steps) std::visit([this](const auto& each) { this->take(each); }, step);
    }

    std::mutex mutex_;
    std::vector<Step> steps_;
    std::atomic<std::uint64_t> added_ = 0;
    std::atomic<std::uint64_t> ended_ = 0;
    std::atomic<std::uint64_t> fault_ = 0;
    std::atomic<bool> closing_ = false;
    host::Wakeup arrived_;
    std::optional<host::Thread> thread_;
};

}  // namespace

Result<std::unique_ptr<detail::Queue>> start_queue() {
    auto queue = std::make_unique<Queue>();
    LW_TRY(queue->start());
    return queue;
}

std::shared_ptr<detail::Sequence> prepare_list(std::span<const detail::Command> commands) {
    auto list = std::make_shared<List>();
    for (const detail::Command& command : commands) {
        std::visit([&](const auto& each) { list->steps.emplace_back(step_for(each)); }, command);
    }
    return list;
}

}  // namespace lanewise::cpu
