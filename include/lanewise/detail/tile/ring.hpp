#pragma once
// Stages that the tensor copy engine fills and a group's subgroups use, in turn.

#include <lanewise/sm90/barrier.hpp>
#include <lanewise/subgroup.hpp>
#include <lanewise/tile/loader.hpp>

#include <cstdint>

namespace lanewise::tile::detail {

/// It lives in shared memory. Step `n` has stage `n % Count`, in that stage's phase `n / Count`.
template <class Stage, std::uint32_t Count, std::uint32_t Threads>
struct Ring {
    Stage stages[Count];
    sm90::Barrier landed[Count];
    sm90::Barrier freed[Count];

    // One thread calls these.

    void start() {
        LW_UNROLL
        for (std::uint32_t stage = 0; stage < Count; ++stage) {
            landed[stage].start(1);
            freed[stage].start(Threads / 32);
        }
        sm90::fence_for_async();
    }

    template <class Fill>
    void fill(std::uint32_t step, Fill& start_loads) {
        if (step >= Count) freed[step % Count].wait(step / Count - 1);
        std::uint32_t bytes = 0;
        auto loader = Maker::make<Loader<Threads>>(false, &landed[step % Count], &bytes);
        start_loads(loader, stages[step % Count], step);
        landed[step % Count].arrive_expecting(bytes);
    }

    /// Once the subgroups are done. Loads that they did not take must not land in whatever has this memory next.
    void end(std::uint32_t taken, std::uint32_t filled) {
        LW_UNROLL_BY(1)
        for (std::uint32_t step = taken; step < filled; ++step) landed[step % Count].wait(step / Count);
        LW_UNROLL
        for (std::uint32_t stage = 0; stage < Count; ++stage) {
            landed[stage].end();
            freed[stage].end();
        }
    }

    // Each subgroup calls these.

    void wait_for(Subgroup subgroup, std::uint32_t step) {
        landed[step % Count].wait(step / Count);
        subgroup.barrier();
    }

    void free(Subgroup subgroup, std::uint32_t step) {
        subgroup.barrier();
        if (subgroup.is_leader()) freed[step % Count].arrive();
    }
};

}  // namespace lanewise::tile::detail
