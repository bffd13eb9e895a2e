#pragma once
// The last writer, and the readers since, of each range of memory that a run has used.

#include "runtime/lazy/frontier.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <unordered_map>

namespace lanewise::detail {

/// A use of a region that is not empty.
struct Touch {
    Region region;
    bool writes;
};

class Hazards {
public:
    /// Adds to `sources` the work whose results `touch` may see, and to `readers` the work that it must not overtake.
    void collect(const Touch& touch, Frontier& sources, Frontier& readers) const;
    /// `work` makes the touch, and `frontier` is that with all it depends on.
    void note(const Touch& touch, const LanePoint& work, const Frontier& frontier);

private:
    struct Segment {
        std::size_t end;
        Frontier writer;
        Frontier readers;
    };
    /// By their first byte. None overlap.
    using Segments = std::map<std::size_t, Segment>;

    /// Returns the first segment from `offset`, after cutting in two any that spans it.
    static Segments::iterator split_at(Segments& segments, std::size_t offset);

    /// By Allocation::serial, so that a buffer need not outlive its last use.
    std::unordered_map<std::uint64_t, Segments> buffers_;
};

}  // namespace lanewise::detail
