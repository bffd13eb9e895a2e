#include "cli/profile/timeline.hpp"

#include <algorithm>
#include <tuple>

namespace lanewise::cli {

using profile::Kind;
using profile::Record;

Timeline Timeline::read(std::string_view log) {
    Timeline timeline;
    std::int64_t origin = INT64_MAX;
    while (const std::optional<Record> record = profile::take_record(log)) {
        switch (record->kind) {
            case Kind::process: timeline.programs[record->process] = record->name; break;
            case Kind::over_limit: timeline.reached_limit = true; break;
            case Kind::unawaited: timeline.unawaited += record->amount; break;
            case Kind::kernel:
            case Kind::copy:
            case Kind::replay:
                timeline.operations.push_back(*record);
                origin = std::min(origin, record->start);
                break;
        }
    }
    std::ranges::stable_sort(timeline.operations, {}, [](const Record& each) {
        return std::tie(each.process, each.device, each.stream, each.start);
    });
    const Record* previous = nullptr;
    for (Record& operation : timeline.operations) {
        operation.start -= origin;
        operation.end -= origin;
        // Rounding can make neighbours overlap by nanoseconds, and Perfetto drops a slice that does.
        if (previous != nullptr && on_same_stream(*previous, operation)) {
            operation.start = std::max(operation.start, previous->end);
            operation.end = std::max(operation.end, operation.start);
        }
        previous = &operation;
    }
    return timeline;
}

}  // namespace lanewise::cli
