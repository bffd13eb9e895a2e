#include "runtime/profile/profiler.hpp"

#include "runtime/host/system.hpp"
#include "runtime/host/wakeup.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>

namespace lanewise::profile {
namespace {

/// A stream that is seldom waited for is also read after this many operations, which bounds the fences alive.
constexpr std::size_t operations_between_reads = 1024;

std::int64_t host_time() { return std::chrono::nanoseconds(host::Clock::now().time_since_epoch()).count(); }

}  // namespace

std::unique_ptr<Profiler> Profiler::start(detail::Backend& backend, const detail::Queue& default_queue) {
    Session* session = Session::current();
    if (session == nullptr) return nullptr;
    std::unique_ptr<Profiler> profiler(new Profiler(*session, backend.info().name));
    if (const Result<void> found = profiler->find_first_anchor(backend); !found) {
        std::fprintf(stderr, "lanewise: warning: %s is not profiled: %s\n", backend.info().name.c_str(),
                     found.error().message().c_str());
        return nullptr;
    }
    profiler->streams_ = {{profiler->own_queue_.get(), upload_stream}, {&default_queue, upload_stream + 1}};
    session->note(Kind::process, host::program_name());
    return profiler;
}

Result<void> Profiler::find_first_anchor(detail::Backend& backend) {
    own_queue_ = LW_TRY(backend.create_queue());
    // A fence on an idle queue is reached somewhere within its round trip, so the shortest trip places it best.
    std::int64_t shortest = INT64_MAX;
    for (int attempt = 0; attempt < 5; ++attempt) {
        const std::int64_t before = host_time();
        std::shared_ptr<detail::Fence> fence = LW_TRY(own_queue_->fence());
        LW_TRY(fence->wait());
        const std::int64_t trip = host_time() - before;
        if (trip < shortest) latest_ = {std::move(fence), before + trip / 2};
        shortest = std::min(shortest, trip);
    }
    return {};
}

Result<void> Profiler::time(detail::Queue& queue, const Work& work, const std::function<Result<void>()>& add) {
    if (!session_.admit()) return add();
    std::unique_lock lock(mutex_);
    Anchor anchor = latest_;
    lock.unlock();
    Result<detail::Interval> interval = queue.time(add);
    if (!interval || !interval->start || !interval->end) {
        session_.settle(1);
        return interval.transform([](const detail::Interval&) {});
    }
    lock.lock();
    const std::uint32_t stream = streams_.try_emplace(&queue, streams_.size()).first->second;
    std::deque<Pending>& pending = pending_[stream];
    pending.push_back({work.kind, std::string(work.name), work.bytes, std::move(*interval), std::move(anchor)});
    if (pending.size() % operations_between_reads == 0) log_ended(stream, pending);
    return {};
}

Result<void> Profiler::upload(const detail::Memory& memory, std::span<const std::byte> contents) {
    const std::scoped_lock lock(own_queue_mutex_);
    LW_TRY(time(*own_queue_, upload_of(contents.size()), [&] { return own_queue_->write({&memory, 0}, contents); }));
    LW_TRY(own_queue_->finish());
    collect();
    return {};
}

void Profiler::collect() {
    const std::scoped_lock lock(mutex_);
    for (auto& [stream, pending] : pending_) log_ended(stream, pending);
    std::erase_if(pending_, [](const auto& entry) { return entry.second.empty(); });
}

void Profiler::log_ended(std::uint32_t stream, std::deque<Pending>& pending) {
    const auto last =
        std::ranges::partition_point(pending, [](const Pending& each) { return each.interval.end->reached(); });
    const std::ranges::subrange ended(pending.begin(), last);
    if (ended.empty()) return;
    std::vector<detail::Fence*> fences;
    for (const Pending& each : ended) fences.insert(fences.end(), {each.interval.start.get(), each.interval.end.get()});

    // A device that is lost has no times to give, and the program's own wait reports the loss.
    const Anchor& anchor = ended.front().anchor;
    if (const Result<std::vector<double>> seconds = anchor.fence->seconds_until(fences)) {
        const std::uint32_t process = host::process_id();
        std::string records;
        std::int64_t end = 0;
        for (auto offset = seconds->begin(); const Pending& each : ended) {
            const std::int64_t start = std::max<std::int64_t>(end, anchor.time + std::llround(*offset++ * 1e9));
            end = std::max<std::int64_t>(start, anchor.time + std::llround(*offset++ * 1e9));
            append_record(records, {each.kind, process, stream, start, end, each.bytes, device_, each.name});
        }
        session_.write(records);
        if (end > latest_.time) latest_ = {ended.back().interval.end, end};
    }
    session_.settle(ended.size());
    pending.erase(pending.begin(), last);
}

}  // namespace lanewise::profile
