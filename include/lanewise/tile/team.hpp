#pragma once
// The threads that run a call on tiles together: a whole Group, or the part of one that `with_loader` gives.

#include <lanewise/detail/ptx_writer.hpp>
#include <lanewise/detail/tile/repeat.hpp>
#include <lanewise/group.hpp>

#include <cstddef>
#include <cstdint>

namespace lanewise::tile {

/// The first `N` threads of a group, whose barrier the others do not reach.
template <std::uint32_t N>
class Team {
public:
    [[nodiscard]] static constexpr std::uint32_t size() { return N; }
    [[nodiscard]] std::uint32_t local_id() const { return whole().local_id(); }
    [[nodiscard]] Subgroup subgroup() const { return whole().subgroup(); }
    void barrier() const { ptx<lanewise::detail::ptx_with_number("bar.sync 1, ", N, ";")>(); }
    template <class T, std::size_t Count>
    [[nodiscard]] Slice<T> shared() const {
        return whole().template shared<T, Count>();
    }

private:
    friend detail::Maker;
    Team() = default;
    static Group<N> whole() { return detail::Maker::make<Group<N>>(); }
};

/// A Group or a Team with as many threads as `Layout` has.
template <class Threads, class Layout>
concept Holds = Threads::size() == Layout::threads;

}  // namespace lanewise::tile
