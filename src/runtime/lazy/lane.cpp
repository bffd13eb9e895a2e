#include "runtime/lazy/lane.hpp"

#include <tuple>
#include <utility>

namespace lanewise::detail {

Lane::Lane(std::uint64_t run, Shared<StreamState> stream, std::optional<StreamRole> role)
    : run(run), stream(std::move(stream)), role(role) {
    if (!role) return;
    clean_through_ = this->stream->issued();
    this->stream->set_stamping(true);
}

std::optional<Result<void>> Lane::known_verdict(std::uint64_t sequence) const {
    if (sequence <= clean_through_) return Result<void>();
    if (fault_) return Result<void>(std::unexpect, *fault_);
    return std::nullopt;
}

std::optional<Result<void>> Lane::verdict(std::uint64_t sequence) {
    const std::scoped_lock lock(mutex_);
    return known_verdict(sequence);
}

bool Lane::has_failed() {
    const std::scoped_lock lock(mutex_);
    return fault_.has_value();
}

void Lane::judge(std::uint64_t sequence) {
    const Result<void> reported = stream->report(sequence);
    if (!role) {
        if (!reported) fault_ = reported.error();
    } else if (const auto fault = stream->take_reported_fault()) {
        // A buffer's `read` also waits on the streams that wrote it, so this may have been given to another first.
        fault_ = fault->error;
        // The earliest launch that could have had the stamp. The work before it has ended with no fault.
        const std::uint64_t culprit = clean_through_ + 1 + (fault->stamp - (clean_through_ + 1)) % stamp_period;
        if (culprit <= stream->issued()) clean_through_ = culprit - 1;
    }
    if (!fault_) clean_through_ = sequence;
}

Result<void> Lane::confirm(std::uint64_t sequence) {
    if (const std::optional<Result<void>> known = verdict(sequence)) return *known;
    const Result<void> ended = stream->finish_through(sequence);
    const std::scoped_lock lock(mutex_);
    // The lane may have been closed meanwhile, and then the stream's faults are its next borrower's.
    if (const std::optional<Result<void>> known = known_verdict(sequence)) return *known;
    if (ended) {
        judge(sequence);
    } else {
        fault_ = ended.error();
    }
    return known_verdict(sequence).value_or(Result<void>());
}

void Lane::close() {
    if (!role) return;
    // The lane keeps the outcome for the operations that it concerns.
    std::ignore = confirm(stream->issued());
    // Work behind a fault that was found earlier may still be running, and may fault too.
    std::ignore = stream->wait();
    std::ignore = stream->take_reported_fault();
    stream->set_stamping(false);
    stream->device.spare_streams().give_back(*role, stream);
}

}  // namespace lanewise::detail
