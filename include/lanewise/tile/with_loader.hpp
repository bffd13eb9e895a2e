#pragma once
// Hopper's fastest pipeline: one warpgroup does nothing but start loads, and gives its registers to the others.

#include <lanewise/detail/tile/ring.hpp>
#include <lanewise/group.hpp>
#include <lanewise/sm90/wgmma.hpp>
#include <lanewise/target.hpp>
#include <lanewise/tile/pipeline.hpp>
#include <lanewise/tile/team.hpp>

#include <cstdint>

namespace lanewise::tile {

/// The threads that a group needs beyond its team, to have a warpgroup that loads.
inline constexpr std::uint32_t loader_threads = 128;

/// A team's end of a pipeline that another warpgroup fills.
template <class Stage, std::uint32_t Count, std::uint32_t Threads>
class Intake {
public:
    Intake(const Intake&) = delete;
    Intake& operator=(const Intake&) = delete;

    /// It passes over the steps that are left, so that the loader ends too.
    ~Intake() {
        LW_UNROLL_BY(1)
        while (step_ < steps_) next();
    }

    /// As Pipeline::next.
    const Stage& next() {
        detail::lanewise_require(step_ < steps_, "a pipeline is asked for more steps than it has");
        if (step_ < steps_) {
            if (step_ > 0) ring_.free(subgroup_, step_ - 1);
            ring_.wait_for(subgroup_, step_);
        }
        return ring_.stages[step_++ % Count];
    }

private:
    using Ring = detail::Ring<Stage, Count, Threads>;
    friend detail::Maker;
    Intake(Ring* ring, Subgroup subgroup, std::uint32_t steps) : ring_(*ring), subgroup_(subgroup), steps_(steps) {}

    Ring& ring_;
    Subgroup subgroup_;
    std::uint32_t steps_;
    std::uint32_t step_ = 0;
};

/// Makes a pipeline, and calls `work(team, pipeline)` in the group's first `Threads` threads. It is the last thing
/// that a kernel does. In a group of just those, the team is the group and the pipeline an ordinary one. With
/// `loader_threads` more, the kernel is built for sm_90a alone, and has its multiprocessor to itself.
template <std::uint32_t Threads, class Stage, Depth Stages, std::uint32_t All, class Fill, class Work>
    requires(All == Threads || (All == Threads + loader_threads && Threads % 128 == 0 && Threads <= 384))
void with_loader(Group<All> group, std::uint32_t steps, Fill fill, Work work) {
    if constexpr (All == Threads) {
        auto stages = pipeline<Stage, Stages>(group, steps, fill);
        work(group, stages);
    } else {
        target::only<target::Feature::sm_90a>();
        launch_bounds<1>();
        // Of a multiprocessor's 65,536, as the launch dealt them out. A team of one warpgroup has all that it can use.
        constexpr std::uint32_t loader_registers = Threads == 256 ? 40 : 32;
        constexpr std::uint32_t team_registers = Threads == 256 ? 232 : 160;
        auto& ring = shared<detail::Ring<Stage, Stages.hopper, Threads>>(group);
        if (group.local_id() == Threads) ring.start();
        group.barrier();
        if (group.local_id() >= Threads) {
            if constexpr (Threads > 128) sm90::lower_registers_to<loader_registers>();
            if (group.local_id() != Threads) return;
            LW_UNROLL_BY(1)
            for (std::uint32_t step = 0; step < steps; ++step) ring.fill(step, fill);
        } else {
            if constexpr (Threads > 128) sm90::raise_registers_to<team_registers>();
            auto stages = detail::Maker::make<Intake<Stage, Stages.hopper, Threads>>(&ring, group.subgroup(), steps);
            work(detail::Maker::make<Team<Threads>>(), stages);
        }
    }
}

}  // namespace lanewise::tile
