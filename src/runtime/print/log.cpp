#include "runtime/print/log.hpp"

#include "runtime/device_state.hpp"
#include "runtime/host/event_loop.hpp"
#include "runtime/print/format.hpp"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <tuple>

namespace lanewise::printing {
namespace {

/// A stream that makes more events than this after printing, and waits for none, waits for the first.
constexpr std::size_t most_snapshots = 4;
/// Text is written once there is this much of it, since a short record can make a long line.
constexpr std::size_t piece_bytes = 1 << 20;

using Words = std::span<const std::uint32_t>;

/// Removes it from `words`. An Unchecked store may have damaged the log, so no length in it is trusted.
std::optional<Value> take_value(Words& words, detail::PrintKind kind) {
    if (words.empty()) return std::nullopt;
    Value value{kind, words.front()};
    const bool is_text = kind == detail::PrintKind::text;
    const std::size_t more = is_text ? (value.bits + 3) / 4 : is_wide(kind) ? 1 : 0;
    if (more >= words.size()) return std::nullopt;
    if (is_text) value.text = {reinterpret_cast<const char*>(words.data() + 1), value.bits};
    if (is_wide(kind)) value.bits |= std::uint64_t{words[1]} << 32;
    words = words.subspan(1 + more);
    return value;
}

}  // namespace

Result<detail::Region> Log::open_for(const detail::LoadedKernel& kernel) {
    const detail::Region region = LW_TRY(memory_.region(device_));
    const std::scoped_lock lock(mutex_);
    sites_.try_emplace(kernel.tag, kernel.image->hidden->prints, kernel.image->hidden->print_count);
    return region;
}

Result<void> Log::collect(detail::Queue& queue) {
    if (!has_news()) return {};
    const std::scoped_lock lock(mutex_);
    std::unique_ptr<detail::Memory> memory = LW_TRY(take_spare());
    const detail::Location log{memory_.allocation()->memory.get(), 0};
    constexpr std::byte empty[sizeof(detail::LogHeader)] = {};
    Result<std::shared_ptr<detail::Fence>> arrival = queue.copy({{memory.get(), 0}, log, detail::log_bytes})
                                                         .and_then([&] { return queue.write(log, empty); })
                                                         .and_then([&] { return queue.fence(); });
    if (!arrival) {
        // The copy may be on its way to memory that is about to be freed.
        std::ignore = queue.finish();
        return std::unexpected(arrival.error());
    }
    snapshots_.push_back({std::move(memory), std::move(*arrival)});
    has_snapshots_ = true;
    has_news_ = false;
    return {};
}

Result<std::unique_ptr<detail::Memory>> Log::take_spare() {
    if (snapshots_.size() >= most_snapshots && host::may_block()) {
        LW_TRY(snapshots_.front().arrival->wait());
        print_oldest();
    }
    if (spares_.empty()) return device_.backend().allocate(detail::Place::pinned, detail::log_bytes, nullptr);
    std::unique_ptr<detail::Memory> memory = std::move(spares_.back());
    spares_.pop_back();
    return memory;
}

void Log::print_arrived() {
    if (!has_snapshots_.load()) return;
    const std::scoped_lock lock(mutex_);
    while (!snapshots_.empty() && snapshots_.front().arrival->reached()) {
        // A fence that never will be reached says that it has been.
        if (!snapshots_.front().arrival->wait()) return;
        print_oldest();
    }
    has_snapshots_ = !snapshots_.empty();
}

void Log::print_oldest() {
    const auto* header = reinterpret_cast<const detail::LogHeader*>(snapshots_.front().memory->address);
    Words words(reinterpret_cast<const std::uint32_t*>(header + 1), std::min(header->used_words, detail::log_words));
    std::string output;
    while (take_line(words, output)) {
        if (output.size() >= piece_bytes) write(std::exchange(output, {}));
    }
    write(output);
    if (const std::uint64_t dropped = std::uint64_t{header->dropped_high} << 32 | header->dropped_low; dropped > 0) {
        std::fprintf(stderr,
                     "lanewise: %" PRIu64
                     " printed lines were dropped on %s, since a stream holds %zu MiB of them; "
                     "print less, or wait for the stream more often\n",
                     dropped, device_.info().name.c_str(), detail::log_bytes >> 20);
    }
    spares_.push_back(std::move(snapshots_.front().memory));
    snapshots_.pop_front();
}

bool Log::take_line(Words& words, std::string& output) const {
    const auto kernel = words.size() < 2 ? sites_.end() : sites_.find(detail::without_stamp(words[0]));
    if (kernel == sites_.end() || words[1] == 0 || words[1] > kernel->second.size()) return false;
    const detail::PrintSite& site = kernel->second[words[1] - 1];
    words = words.subspan(2);
    std::vector<Value> values;
    for (const char kind : std::string_view(site.kinds)) {
        const std::optional<Value> value = take_value(words, detail::PrintKind{kind});
        if (!value) return false;
        values.push_back(*value);
    }
    output += format(site, values);
    return true;
}

}  // namespace lanewise::printing
