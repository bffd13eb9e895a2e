#pragma once
// Fills Shared tiles: by the tensor copy engine, by `cp.async`, or by plain loads.

#include <lanewise/detail/tile/repeat.hpp>
#include <lanewise/sm80.hpp>
#include <lanewise/sm90/barrier.hpp>
#include <lanewise/tile/shared.hpp>
#include <lanewise/tile/source.hpp>
#include <lanewise/vec.hpp>
#include <lanewise/view.hpp>

#include <cstdint>
#include <type_traits>

namespace lanewise::tile {

namespace detail {

template <class From, class To>
concept LoadsAs = std::is_same_v<From, To> || (std::is_same_v<From, float> && std::is_same_v<To, tf32>);

template <std::uint32_t Pending>
void wait_for_copies() {
    if (target::has(target::Feature::sm_80)) sm80::wait_for_copies<Pending>();
}
inline void commit_copies() {
    if (target::has(target::Feature::sm_80)) sm80::commit_copies();
}

}  // namespace detail

/// What a gather gives for 16 bytes of zeros.
inline constexpr std::uint64_t absent = UINT64_MAX;

/// Starts the loads of one step of a pipeline.
template <std::uint32_t Threads>
class Loader {
public:
    /// The block whose first element is at `top` and `left`. `left` is a multiple of 16 bytes, or it is a fault.
    template <class To, std::uint32_t Rows, std::uint32_t Columns, detail::LoadsAs<To> T>
    void operator()(Shared<To, Rows, Columns>& to, const Source<T>& from, std::uint32_t top, std::uint32_t left) {
        static_assert(Rows % detail::box_rows == 0, "a tile that is loaded from a Source has a multiple of 64 rows");
        detail::lanewise_require(left % to.chunk == 0, "a block of a Source does not start at a multiple of 16 bytes");
        left -= left % to.chunk;
        if (landed_ != nullptr && target::has(target::Feature::sm_90a)) return load_boxes(to, from, top, left);

        const detail::Stack& stack = from.stack_;
        const bool exists = (from.outer_ < stack.extents[0]) & (from.inner_ < stack.extents[1]);
        const std::uint64_t start = from.outer_ * stack.strides[0] + from.inner_ * stack.strides[1];
        for_each_chunk(to, [&](To* chunk, std::uint32_t row, std::uint32_t column) {
            const bool is_inside = exists & (top + row < stack.extents[2]) & (left + column < stack.extents[3]);
            const std::uint64_t offset = start + (top + row) * stack.strides[2] + (left + column);
            copy_chunk<false>(chunk, from.first_ + (is_inside ? offset : 0), is_inside);
        });
    }

    /// For a pipeline with `Loads::gathers`. `locate(row, column)` gives the index in `from` of the 16 bytes that start
    /// there in the tile, or `absent`. Bytes that are not aligned, or not in `from`, are a fault and load as zeros.
    template <class To, std::uint32_t Rows, std::uint32_t Columns, detail::LoadsAs<To> T, class Locate>
    void gather(Shared<To, Rows, Columns>& to, Slice<const T> from, Locate locate) {
        detail::lanewise_require(is_gathering_, "a gather needs a pipeline with Loads::gathers");
        if (!is_gathering_) return;
        const Unchecked<const Chunk> chunks = from.template as<Chunk>().unchecked();
        const std::uint64_t count = chunks.size();
        for_each_chunk(to, [&](To* chunk, std::uint32_t row, std::uint32_t column) {
            const std::uint64_t index = locate(row, column);
            const bool is_inside = (index % to.chunk == 0) & (index / to.chunk < count);
            detail::lanewise_require(is_inside | (index == absent), "a gathered chunk is out of range, or not aligned");
            copy_chunk<true>(chunk, &chunks[is_inside ? index / to.chunk : 0], is_inside);
        });
    }

    /// For a pipeline of blocks on sm_90a: `start(landed)` starts the caller's own tensor copies, which fill all of
    /// `to`.
    template <class Block, class Start>
    void by_engine(Block& to, Start start) {
        detail::lanewise_require(landed_ != nullptr, "by_engine needs a pipeline that the tensor copy engine fills");
        if (landed_ == nullptr) return;
        start(*landed_);
        *bytes_ += sizeof to;
    }

private:
    using Chunk = Vec<std::uint32_t, 4>;

    friend detail::Maker;
    /// With `landed`, one thread loads for the group, and adds to `bytes`.
    Loader(bool is_gathering, sm90::Barrier* landed, std::uint32_t* bytes)
        : is_gathering_(is_gathering), landed_(landed), bytes_(bytes) {}

    template <class Block, class T>
    void load_boxes(Block& to, const Source<T>& from, std::uint32_t top, std::uint32_t left) {
        const auto signed_ = [](std::uint32_t index) { return static_cast<std::int32_t>(index); };
        constexpr std::uint32_t boxes_down = Block::rows / detail::box_rows;
        LW_UNROLL
        for (std::uint32_t box = 0; box < boxes_down * Block::columns / Block::panel; ++box) {
            const std::uint32_t row = box % boxes_down * detail::box_rows;
            const std::uint32_t column = box / boxes_down * Block::panel;
            from.tensor_.load(&to.elements[Block::place_of(row, column)],
                              {signed_(from.outer_), signed_(from.inner_), signed_(top + row), signed_(left + column)},
                              *landed_);
        }
        *bytes_ += sizeof to;
    }

    /// A thread keeps to one column of chunks in each panel, so its place within a row never changes.
    template <class Block, class Visit>
    static void for_each_chunk(Block& block, Visit visit) {
        constexpr std::uint32_t across = Block::panel / Block::chunk;
        constexpr std::uint32_t down = Threads / across;
        static_assert(Threads % 32 == 0 && Block::rows % down == 0, "a tile has at least a row for each 8 threads");
        const std::uint32_t thread = detail::lanewise_local_id();
        detail::repeat<Block::columns / Block::panel, Block::rows / down>([&](std::uint32_t panel, std::uint32_t pass) {
            const std::uint32_t row = pass * down + thread / across;
            const std::uint32_t column = panel * Block::panel + thread % across * Block::chunk;
            visit(&block.elements[Block::place_of(row, column)], row, column);
        });
    }

    template <bool Cached>
    static void copy_chunk(void* to, const void* from, bool is_present) {
        if (target::has(target::Feature::sm_80)) return sm80::copy_async<Cached>(to, from, is_present);
        Chunk chunk{};
        if (is_present) chunk = *static_cast<const Chunk*>(from);
        *static_cast<Chunk*>(to) = chunk;
    }

    bool is_gathering_;
    sm90::Barrier* landed_;
    std::uint32_t* bytes_;
};

/// Loads one block, between two barriers.
template <class Threads, class Block, class T>
void load(Threads group, Block& to, const Source<T>& from, std::uint32_t top, std::uint32_t left) {
    group.barrier();
    detail::Maker::make<Loader<Threads::size()>>(false, nullptr, nullptr)(to, from, top, left);
    detail::commit_copies();
    detail::wait_for_copies<0>();
    detail::publish(group);
}

}  // namespace lanewise::tile
