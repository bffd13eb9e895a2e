#include "runtime/lazy/hazards.hpp"

#include <iterator>

namespace lanewise::detail {

void Hazards::collect(const Touch& touch, Frontier& sources, Frontier& readers) const {
    const auto buffer = buffers_.find(touch.region.allocation->serial);
    if (buffer == buffers_.end()) return;
    const Segments& segments = buffer->second;
    const std::size_t start = touch.region.offset;
    auto segment = segments.lower_bound(start);
    if (segment != segments.begin() && std::prev(segment)->second.end > start) --segment;
    for (; segment != segments.end() && segment->first < start + touch.region.bytes; ++segment) {
        sources.add(segment->second.writer);
        if (touch.writes) readers.add(segment->second.readers);
    }
}

Hazards::Segments::iterator Hazards::split_at(Segments& segments, std::size_t offset) {
    const auto next = segments.lower_bound(offset);
    if (next == segments.begin()) return next;
    Segment& before = std::prev(next)->second;
    if (before.end <= offset) return next;
    const auto rest = segments.emplace_hint(next, offset, before);
    before.end = offset;
    return rest;
}

void Hazards::note(const Touch& touch, const LanePoint& work, const Frontier& frontier) {
    Segments& segments = buffers_[touch.region.allocation->serial];
    const std::size_t start = touch.region.offset;
    const std::size_t end = start + touch.region.bytes;
    split_at(segments, end);
    auto segment = split_at(segments, start);
    if (touch.writes) {
        segments.erase(segment, segments.lower_bound(end));
        segments.emplace(start, Segment{.end = end, .writer = frontier});
        return;
    }
    for (std::size_t reached = start; reached < end; ++segment) {
        if (segment == segments.end() || segment->first > reached) {
            const std::size_t gap_end = segment == segments.end() ? end : std::min(end, segment->first);
            segment = segments.emplace_hint(segment, reached, Segment{.end = gap_end});
        }
        segment->second.readers.add(work);
        reached = segment->second.end;
    }
}

}  // namespace lanewise::detail
