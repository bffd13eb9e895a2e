#pragma once
// Groups that run at once, side by side, and reach each other's shared memory. Needs `target::Feature::sm_90`.

#include <lanewise/detail/placeholders.hpp>
#include <lanewise/ptx.hpp>
#include <lanewise/target.hpp>

#include <cstdint>

namespace lanewise::sm90 {

/// To make one is what makes the kernel run in clusters of `N` consecutive groups, and on Hopper or later alone.
/// The launch's groups must be a multiple of `N`.
template <std::uint32_t N>
    requires(N > 0 && N <= 8)
class Cluster {
public:
    Cluster() {
        target::only<target::Feature::sm_90>();
        detail::lanewise_cluster_size(N);
    }

    [[nodiscard]] static constexpr std::uint32_t size() { return N; }
    /// The cluster's number in the launch, and this group's in the cluster.
    [[nodiscard]] std::uint32_t id() const { return detail::lanewise_group_id() / N; }
    [[nodiscard]] std::uint32_t rank() const { return detail::lanewise_group_id() % N; }

    /// Waits for every thread of the cluster, and makes their earlier writes visible. All must reach it.
    void barrier() const { ptx<"barrier.cluster.arrive; barrier.cluster.wait;">(); }

    /// The element that lies in the same place in the shared memory of the group with that rank. That group must have
    /// started and not have ended, so put a `barrier` on each side of the accesses.
    template <class T>
        requires(sizeof(T) == 4)
    [[nodiscard]] T load(const T& own, std::uint32_t rank) const {
        return ptx<"ld.shared::cluster.b32 %0, [%1];", T>(address_in(&own, rank));
    }
    template <class T>
        requires(sizeof(T) == 4)
    void store(T& own, std::uint32_t rank, std::type_identity_t<T> value) const {
        ptx<"st.shared::cluster.b32 [%0], %1;">(address_in(&own, rank), value);
    }
    /// The same place, as `.shared::cluster` instructions take it.
    [[nodiscard]] std::uint32_t address_in(const void* own, std::uint32_t rank) const {
        return pure_ptx<"mapa.shared::cluster.u32 %0, %1, %2;", std::uint32_t>(shared_address(own), rank);
    }
};

}  // namespace lanewise::sm90
