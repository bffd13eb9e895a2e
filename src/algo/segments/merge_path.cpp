#include <lanewise/detail/algo/segments/merge_path.hpp>

#include <lanewise/kernel.hpp>
#include <lanewise/target.hpp>

namespace lanewise::algo::detail {
namespace {

/// A step of the path that is a segment's end is never the first of a tile: it goes with the entries before it.
void find_cut(Index tile, Slice<const std::uint32_t> offset_words, OffsetFormat format, std::uint32_t segments,
              std::uint32_t tile_length, Disjoint<Cut> cuts) {
    wait_for_previous_launch();
    allow_next_launch();
    const Offsets offsets{offset_words, format};
    const auto start_of = [&](std::uint32_t segment) { return std::min(offsets[segment], format.most); };
    const std::uint64_t step = start_of(0) + std::uint64_t{tile} * tile_length;

    // Every tile searches the same range, so a later one finds no earlier segment even where the offsets fall.
    std::uint32_t segment = 0;
    for (std::uint32_t unended = tile == 0 ? 0 : segments; segment < unended;) {
        const std::uint32_t middle = segment + (unended - segment) / 2;
        if (start_of(middle + 1) + middle <= step) {
            segment = middle + 1;
        } else {
            unended = middle;
        }
    }

    const std::uint64_t start = start_of(segment);
    const bool is_inside = segment < segments && step > start + segment;
    const std::uint64_t entry = is_inside ? std::min(step - segment, format.most) : start;
    const std::uint64_t tiles_back = std::min<std::uint64_t>(divide_up(entry - start, tile_length), tile);
    cuts[tile] = {entry, segment, static_cast<std::uint32_t>(tiles_back)};
}

}  // namespace

Result<BufferSlice<Cut>> cut_merge_path(const Stream& stream, const Segments& segments, std::uint32_t tile_length) {
    BufferSlice<Cut> cuts = LW_TRY(stream.alloc_for_overwrite<Cut>(segments.tiles(tile_length) + 1));
    LW_TRY(stream.launch(cuts.size(), kernel<find_cut>, segments.offset_words, segments.format, segments.count,
                         tile_length, cuts));
    return cuts;
}

}  // namespace lanewise::algo::detail
