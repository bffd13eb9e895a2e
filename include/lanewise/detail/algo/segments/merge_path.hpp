#pragma once
// Deals out segments of any lengths in tiles of equal work.
//
// The merge path lists each segment's entries and then its end. Cutting it at even steps bounds both the entries and
// the segments of a tile, however skewed the lengths are.

#include <lanewise/buffer.hpp>
#include <lanewise/detail/algo/arguments.hpp>
#include <lanewise/detail/placeholders.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>
#include <lanewise/view.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>

namespace lanewise::algo::detail {

/// What a kernel needs in order to read offsets of either width, so that one kernel serves both.
struct OffsetFormat {
    std::uint64_t most = 0;  ///< No offset may be above it. A negative one, read as unsigned, is.
    std::uint32_t bytes = 0;

    [[nodiscard]] bool is_wide() const { return bytes == sizeof(std::uint64_t); }
};

/// Segment `s` has the entries from `offsets[s]` up to `offsets[s + 1]`.
struct Segments {
    BufferSlice<std::uint32_t> offset_words;
    OffsetFormat format;
    std::uint32_t count = 0;

    [[nodiscard]] std::uint64_t tiles(std::uint32_t tile_length) const {
        return divide_up(format.most + count, tile_length);
    }
};

inline constexpr std::uint32_t most_segments = 0xFFFF'0000;

/// `offsets` is not empty.
template <class Offset>
Result<Segments> segments_of(std::string_view operation, const BufferSlice<Offset>& offsets, std::uint64_t entries) {
    if (offsets.size() - 1 > most_segments) return bad_argument(operation, "there may be 2^32 - 2^16 segments at most");
    return Segments{LW_TRY(offsets.template as<std::uint32_t>()),
                    {std::min<std::uint64_t>(entries, std::numeric_limits<Offset>::max()), sizeof(Offset)},
                    static_cast<std::uint32_t>(offsets.size() - 1)};
}

/// The low words of a segment's two offsets, which are enough to place it within a tile.
struct LowBounds {
    std::uint32_t begin;
    std::uint32_t end;
};

/// A kernel's view of `Segments`. It does not check a segment's number.
struct Offsets {
    Slice<const std::uint32_t> words;
    OffsetFormat format;

    std::uint64_t operator[](std::uint32_t segment) const {
        const std::uint32_t* low = low_word(segment);
        return std::uint64_t{format.is_wide() ? low[1] : 0} << 32 | low[0];
    }
    [[nodiscard]] LowBounds low_bounds(std::uint32_t segment) const {
        return {*low_word(segment), *low_word(segment + 1)};
    }

    /// A fault if the segment's offsets are malformed.
    void check(std::uint32_t segment, LowBounds low) const {
        bool is_sound = low.begin <= low.end && low.end <= static_cast<std::uint32_t>(format.most);
        if (format.is_wide())
            is_sound = (*this)[segment] <= (*this)[segment + 1] && (*this)[segment + 1] <= format.most;
        lanewise::detail::lanewise_require(is_sound, "an offset is below the one before it, or beyond the entries");
    }

private:
    [[nodiscard]] const std::uint32_t* low_word(std::uint32_t segment) const {
        return reinterpret_cast<const std::uint32_t*>(reinterpret_cast<const std::byte*>(words.unchecked().data()) +
                                                      std::uint64_t{segment} * format.bytes);
    }
};

/// Where a tile starts. Even for malformed offsets, `entry` is at most `OffsetFormat::most`, and `segment` rises from
/// 0 to the count of segments, so that each segment ends in exactly one tile.
struct alignas(16) Cut {
    std::uint64_t entry;
    std::uint32_t segment;
    /// How many earlier tiles have entries of `segment`. If any does, the next entry is of `segment` too.
    std::uint32_t tiles_back;
};

/// A cut for each tile of `tile_length` steps, and one for the end of the last.
Result<BufferSlice<Cut>> cut_merge_path(const Stream& stream, const Segments& segments, std::uint32_t tile_length);

/// The entries of one segment that lie in a tile, counted from the tile's first.
struct Piece {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    [[nodiscard]] bool empty() const { return begin >= end; }
};

class PathTile {
public:
    PathTile(Slice<const Cut> cuts, std::uint32_t tile, std::uint32_t tile_length)
        : start_(cuts.unchecked()[tile]),
          stop_(cuts.unchecked()[tile + 1]),
          entries_(static_cast<std::uint32_t>(
              std::min<std::uint64_t>(stop_.entry - std::min(start_.entry, stop_.entry), tile_length))) {}

    [[nodiscard]] std::uint64_t first_entry() const { return start_.entry; }
    [[nodiscard]] std::uint32_t entries() const { return entries_; }

    /// Piece `p` is of segment `first_segment() + p`. An empty segment has an empty piece.
    [[nodiscard]] std::uint32_t first_segment() const { return start_.segment; }
    [[nodiscard]] std::uint32_t pieces() const { return ended() + (stop_.tiles_back != 0 ? 1 : 0); }
    [[nodiscard]] bool goes_on(std::uint32_t piece) const { return piece == ended(); }
    [[nodiscard]] bool began_earlier(std::uint32_t piece) const { return piece == 0 && start_.tiles_back != 0; }

    /// Malformed offsets are a fault, and still give a piece within the tile.
    [[nodiscard]] Piece piece(const Offsets& offsets, std::uint32_t piece, LowBounds bounds) const {
        offsets.check(start_.segment + piece, bounds);
        return {piece == 0 ? 0 : place_of(bounds.begin), goes_on(piece) ? entries_ : place_of(bounds.end)};
    }
    [[nodiscard]] Piece piece(const Offsets& offsets, std::uint32_t number) const {
        return piece(offsets, number, offsets.low_bounds(start_.segment + number));
    }

private:
    [[nodiscard]] std::uint32_t ended() const { return stop_.segment - start_.segment; }
    [[nodiscard]] std::uint32_t place_of(std::uint32_t low_word) const {
        return std::min(low_word - static_cast<std::uint32_t>(start_.entry), entries_);
    }

    Cut start_;
    Cut stop_;
    std::uint32_t entries_;
};

}  // namespace lanewise::algo::detail
