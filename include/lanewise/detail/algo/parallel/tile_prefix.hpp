#pragma once
// How a tile learns the combination of all the tiles before it, in a scan or a selection.
//
// In one pass, tiles publish their totals as the leaves of a tree whose nodes have 32 children, and the last tile under
// each node publishes that. A prefix is then up to 31 nodes from each level. Unlike a look-back that stops at whichever
// prefix is ready, this always groups the operands in the same way, and no tile waits for another's prefix.
// It needs groups to start in order and to keep running, as they do on NVIDIA's GPUs.
//
// Elsewhere there are two passes: the first gives each tile's total, and those are scanned for the second.

#include <lanewise/algo/collectives.hpp>
#include <lanewise/atomic.hpp>
#include <lanewise/detail/algo/arguments.hpp>
#include <lanewise/detail/algo/parallel/steps.hpp>

#include <cstdint>

namespace lanewise::algo::detail::parallel {

enum class Pass : std::uint32_t {
    only,    ///< The links are the tree.
    first,   ///< The kernel writes its tile's total to the links, and ends.
    second,  ///< The links are the inclusive scan of those totals.
};

/// What joins the tiles of one call.
using Link = std::uint64_t;

template <class T>
class TotalsTree {
public:
    static constexpr std::uint32_t fan_bits = 5;
    static constexpr std::uint32_t fan = 1U << fan_bits;
    static constexpr std::uint32_t levels = 6;
    /// Each word of a node is a link of its own, with a bit that says it is there. So no fence is needed.
    static constexpr std::uint32_t node_links = std::tuple_size_v<WordsOf<T>>;

    static constexpr std::uint64_t links_for(std::uint64_t tiles) { return (tiles + tiles / (fan - 1)) * node_links; }

    /// Needs: links that are zero.
    TotalsTree(Slice<Link> links, std::uint32_t tiles) : links_(links.unchecked()), tiles_(tiles) {}

    /// Publishes the total of the group's tile, and waits for those before it. A subgroup takes each level.
    template <std::uint32_t N, class Op>
    [[nodiscard]] Partial<T> exchange(Group<N> group, const T& total, const Op& op) const {
        const Subgroup subgroup = group.subgroup();
        const std::uint32_t tile = group.id();
        const auto earlier = group.template shared<T, levels>().unchecked();
        if (group.local_id() == 0) publish(0, tile, total);

        LW_UNROLL_BY(1)
        for (std::uint32_t level = subgroup.id(); level < levels; level += subgroup.count()) {
            const std::uint32_t node = tile >> level * fan_bits;
            const std::uint32_t elders = node % fan;
            const bool ends_parent = (tile + 1) % (fan << level * fan_bits) == 0;
            const std::uint32_t wanted = ends_parent ? fan : elders;
            if (wanted == 0) continue;
            const T sibling = await(level, node - elders + std::min(subgroup.lane(), wanted - 1));
            const T so_far = subgroup_inclusive_scan(subgroup, sibling, op).value;
            if (ends_parent && subgroup.lane() == fan - 1) publish(level + 1, node / fan, so_far);
            if (subgroup.lane() + 1 == elders) earlier[level] = so_far;
        }
        group.barrier();

        Partial<T> prefix;
        LW_UNROLL_BY(1)
        for (std::uint32_t rest = tile, level = 0; rest > 0; rest /= fan, ++level) {
            if (rest % fan == 0) continue;
            prefix = Partial<T>::of(prefix.is_empty ? earlier[level] : combine(op, earlier[level], prefix.value));
        }
        return prefix;
    }

private:
    [[nodiscard]] Link* links_of(std::uint32_t level, std::uint32_t node) const {
        LW_UNROLL_BY(1)
        for (std::uint32_t below = 0; below < level; ++below) node += tiles_ >> below * fan_bits;
        return &links_[std::uint64_t{node} * node_links];
    }

    void publish(std::uint32_t level, std::uint32_t node, const T& value) const {
        Link* links = links_of(level, node);
        const WordsOf<T> words = to_words(value);
        LW_UNROLL
        for (std::uint32_t i = 0; i < node_links; ++i) atomic_store(links[i], Link{1} << 32 | words[i]);
    }

    [[nodiscard]] T await(std::uint32_t level, std::uint32_t node) const {
        const Link* links = links_of(level, node);
        while (true) {
            WordsOf<T> words{};
            std::uint32_t is_there = 1;
            LW_UNROLL
            for (std::uint32_t i = 0; i < node_links; ++i) {
                const Link link = atomic_load(links[i]);
                words[i] = static_cast<std::uint32_t>(link);
                is_there &= static_cast<std::uint32_t>(link >> 32);
            }
            if (is_there != 0) return from_words<T>(words);
        }
    }

    Unchecked<Link> links_;
    std::uint32_t tiles_;
};

template <class T>
T* tile_totals(Slice<Link> links) {
    return reinterpret_cast<T*>(links.unchecked().data());
}

/// Of the tiles before the group's own, after the first of two passes.
template <class T, std::uint32_t N>
Partial<T> scanned_prefix(Group<N> group, Slice<Link> links) {
    return group.id() == 0 ? Partial<T>{} : Partial<T>::of(tile_totals<T>(links)[group.id() - 1]);
}

/// Of the tiles before the group's own, whose total is `total`, in any pass but the first.
template <std::uint32_t N, class T, class Op>
Partial<T> tile_prefix(Group<N> group, Pass pass, Slice<Link> links, const T& total, const Op& op) {
    if (target::has(target::Feature::wgsl) || pass == Pass::second) return scanned_prefix<T>(group, links);
    return TotalsTree<T>(links, group.count()).exchange(group, total, op);
}

inline bool takes_one_pass(const DeviceInfo& device) {
    return device.kind == DeviceKind::cuda || device.kind == DeviceKind::check;
}

/// Calls `launch(pass, links)` for each pass over `tiles`, and `scan(totals)` between two.
template <class T, class Launch, class Scan>
Result<void> run_passes(const Stream& stream, std::uint64_t tiles, bool is_one_pass, const Launch& launch,
                        const Scan& scan) {
    if (is_one_pass && tiles > 1) {
        const auto links = LW_TRY(stream.alloc_for_overwrite<Link>(TotalsTree<T>::links_for(tiles)));
        LW_TRY(clear(stream, LW_TRY(links.template as<std::uint32_t>())));
        return launch(Pass::only, links);
    }
    const auto links = LW_TRY(stream.alloc_for_overwrite<Link>(divide_up(tiles * sizeof(T), sizeof(Link))));
    if (tiles > 1) {
        LW_TRY(launch(Pass::first, links));
        LW_TRY(scan(LW_TRY(LW_TRY(links.template as<T>()).slice(0, tiles))));
    }
    return launch(Pass::second, links);
}

}  // namespace lanewise::algo::detail::parallel
