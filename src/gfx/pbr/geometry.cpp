#include "gfx/pbr/geometry.hpp"

#include "gfx/pbr/split.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise::gfx {
namespace {

constexpr std::size_t word_bytes = sizeof(std::uint32_t);
/// A page is closed at this size, though one primitive may have a larger one to itself.
constexpr std::size_t shared_page_bytes = 64 << 20;
/// All that the host holds of interleaved vertices.
constexpr std::size_t staged_words = 1 << 20;

std::vector<const void*> arrays_of(const Primitive& primitive) {
    std::vector<const void*> arrays;
    const auto add_floats = [&](const auto& source) {
        arrays.insert(arrays.end(),
                      {source.positions.data(), source.normals.data(), source.tangents.data(), source.colours.data()});
        for (const SharedArray<Vector2>& set : source.uvs) arrays.push_back(set.data());
    };
    add_floats(primitive);
    std::ranges::for_each(primitive.targets, add_floats);
    for (const JointSet& set : primitive.joint_sets)
        arrays.insert(arrays.end(), {set.joints.data(), set.weights.data()});
    return arrays;
}

/// Fills a buffer from its start, through a bounded piece of host memory.
class PageWriter {
public:
    PageWriter(Stream stream, const Buffer<std::uint32_t>& page) : stream_(std::move(stream)), page_(page) {}

    /// `fill(first, span)` writes whole records over zeros.
    template <class Fill>
    Result<void> append(std::size_t records, std::size_t words_each, Fill fill) {
        for (std::size_t first = 0; first < records;) {
            const std::size_t count = std::min(records - first, staged_words / words_each + 1);
            staged_.resize(staged_.size() + count * words_each);
            fill(first, std::span(staged_).last(count * words_each));
            first += count;
            if (staged_.size() >= staged_words || written_ + staged_.size() == page_.size()) LW_TRY(flush());
        }
        return {};
    }

private:
    Result<void> flush() {
        LW_TRY(stream_.write(LW_TRY(page_.slice(written_, staged_.size())), staged_));
        written_ += staged_.size();
        staged_.clear();
        return {};
    }

    Stream stream_;
    const Buffer<std::uint32_t>& page_;
    std::vector<std::uint32_t> staged_;
    std::size_t written_ = 0;
};

using Interleave = void (DrawnPrimitive::*)(std::size_t, std::span<std::uint32_t>) const;

Result<Buffer<std::uint32_t>> upload_vertices(const Device& device, const std::vector<DrawnPrimitive>& sources,
                                              std::size_t count, std::size_t words_each, Interleave interleave) {
    if (words_each == 0) return {};
    Buffer<std::uint32_t> page = LW_TRY(device.alloc<std::uint32_t>(count * words_each));
    PageWriter writer(device.stream(), page);
    for (const DrawnPrimitive& source : sources) {
        LW_TRY(writer.append(source.primitive.positions.size(), words_each,
                             [&](std::size_t first, std::span<std::uint32_t> to) { (source.*interleave)(first, to); }));
    }
    return page;
}

}  // namespace

GeometryPlan::GeometryPlan(const DeviceInfo& device, std::size_t max_buffer_bytes)
    // A base vertex has 31 bits.
    : buffer_bytes_(std::min({device.max_buffer_bytes, max_buffer_bytes, std::size_t{1} << 32})),
      binding_bytes_(device.max_view_bytes) {}

std::size_t GeometryPlan::most_vertices(const DrawnPrimitive& drawn, std::size_t bytes) const {
    bytes = std::min(bytes, buffer_bytes_);
    const std::size_t most = bytes / word_bytes / drawn.kind.words();
    if (drawn.target_words() == 0) return most;
    return std::min(most, std::min(bytes, binding_bytes_) / word_bytes / drawn.target_words());
}

GeometryPlan::Place GeometryPlan::place_vertices(const DrawnPrimitive& drawn) {
    const auto [known, is_new] = known_vertices_.try_emplace({drawn.kind, arrays_of(drawn.primitive)});
    if (!is_new) return known->second;
    const std::size_t count = drawn.primitive.positions.size();
    const auto [open, is_first] = open_pages_.try_emplace({drawn.kind, drawn.primitive.targets.size()});
    if (is_first || vertex_pages_[open->second].count + count > most_vertices(drawn, shared_page_bytes)) {
        open->second = vertex_pages_.size();
        vertex_pages_.emplace_back();
    }
    Page<DrawnPrimitive>& page = vertex_pages_[open->second];
    page.sources.push_back(drawn);
    return known->second = {open->second, static_cast<std::uint32_t>(std::exchange(page.count, page.count + count))};
}

GeometryPlan::Place GeometryPlan::place_indices(const SharedArray<std::uint32_t>& indices) {
    const auto [known, is_new] = known_indices_.try_emplace(indices.data());
    if (!is_new) return known->second;
    const std::size_t most = std::min(shared_page_bytes, buffer_bytes_) / word_bytes;
    if (index_pages_.empty() || index_pages_.back().count + indices.size() > most) index_pages_.emplace_back();
    auto& page = index_pages_.back();
    page.sources.push_back(indices);
    return known->second = {static_cast<std::uint32_t>(index_pages_.size() - 1),
                            static_cast<std::uint32_t>(std::exchange(page.count, page.count + indices.size()))};
}

Piece GeometryPlan::add_whole(const DrawnPrimitive& drawn) {
    const Primitive& list = drawn.primitive;
    const Place vertices = place_vertices(drawn);
    if (list.indices.empty()) {
        return {vertices.page,
                std::nullopt,
                {.count = static_cast<std::uint32_t>(list.positions.size()), .first = vertices.first}};
    }
    const Place indices = place_indices(list.indices);
    return {vertices.page,
            indices.page,
            {.count = static_cast<std::uint32_t>(list.indices.size()),
             .first = indices.first,
             .base_vertex = static_cast<std::int32_t>(vertices.first)}};
}

Result<std::vector<Piece>> GeometryPlan::add(const DrawnPrimitive& drawn) {
    const Primitive& list = drawn.primitive;
    if (list.positions.empty()) return {};
    const std::size_t vertex_limit = most_vertices(drawn, buffer_bytes_);
    const std::size_t index_limit = buffer_bytes_ / word_bytes;
    if (list.positions.size() <= vertex_limit && list.indices.size() <= index_limit)
        return std::vector{add_whole(drawn)};
    if (vertex_limit < 3) {
        return failure(ErrorKind::invalid_argument, "one triangle does not fit in a buffer of {} bytes", buffer_bytes_);
    }
    std::vector<Piece> pieces;
    for (Primitive& part : split(list, vertex_limit, index_limit))
        pieces.push_back(add_whole({std::move(part), drawn.kind}));
    return pieces;
}

Result<Geometry> GeometryPlan::upload(const Device& device) const {
    Geometry geometry;
    for (const auto& [sources, count] : vertex_pages_) {
        VertexPage& page = geometry.vertex_pages.emplace_back();
        const DrawnPrimitive& first = sources.front();
        page.vertices =
            LW_TRY(upload_vertices(device, sources, count, first.kind.words(), &DrawnPrimitive::interleave));
        page.targets =
            LW_TRY(upload_vertices(device, sources, count, first.target_words(), &DrawnPrimitive::interleave_targets));
    }
    for (const auto& [sources, count] : index_pages_) {
        geometry.index_pages.push_back(LW_TRY(device.alloc<std::uint32_t>(count)));
        PageWriter writer(device.stream(), geometry.index_pages.back());
        for (const SharedArray<std::uint32_t>& indices : sources) {
            LW_TRY(writer.append(indices.size(), 1, [&](std::size_t first, std::span<std::uint32_t> to) {
                std::copy_n(indices.begin() + first, to.size(), to.begin());
            }));
        }
    }
    return geometry;
}

}  // namespace lanewise::gfx
