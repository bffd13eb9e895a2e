#pragma once
// Loads the blocks of later steps while a group computes on those of this one.

#include <lanewise/detail/tile/ring.hpp>
#include <lanewise/group.hpp>
#include <lanewise/target.hpp>
#include <lanewise/tile/loader.hpp>
#include <lanewise/tile/shared.hpp>

#include <cstdint>

namespace lanewise::tile {

/// How many steps' blocks shared memory holds on sm_90a, and on the other targets with sm_80. The rest hold one.
struct Depth {
    std::uint32_t hopper = 3;
    std::uint32_t ampere = 2;
};

enum class Loads : std::uint8_t {
    blocks,   ///< From Sources alone, so that on sm_90a the tensor copy engine does the work, and no barrier is needed.
    gathers,  ///< `Loader::gather` too.
};

/// Every thread of the group must make it, reach each `next`, and reach its end.
template <class Stage, Depth Stages, Loads Kind, std::uint32_t Threads, class Fill>
class Pipeline {
    static_assert(Stages.hopper > 0 && Stages.ampere > 0, "a pipeline holds at least one step");

public:
    Pipeline(Group<Threads> group, std::uint32_t steps, Fill fill) : group_(group), steps_(steps), fill_(fill) {
        if (uses_engine()) {
            ring_ = &shared<Ring>(group);
            stages_ = ring_->stages;
        } else if (target::has(target::Feature::sm_90a)) {
            stages_ = group.template shared<Stage, Stages.hopper>().unchecked().data();
        } else if (target::has(target::Feature::sm_80)) {
            stages_ = group.template shared<Stage, Stages.ampere>().unchecked().data();
        } else {
            stages_ = group.template shared<Stage, 1>().unchecked().data();
        }
        uses_engine() ? start_engine() : start_threads();
    }

    Pipeline(const Pipeline&) = delete;
    Pipeline& operator=(const Pipeline&) = delete;

    ~Pipeline() { uses_engine() ? stop_engine() : stop_threads(); }

    /// The next step's blocks, which stay until the next call. A call too many is a fault.
    const Stage& next() {
        detail::lanewise_require(step_ < steps_, "a pipeline is asked for more steps than it has");
        uses_engine() ? advance_engine() : advance_threads();
        return stages_[step_++ % depth()];
    }

private:
    using Ring = detail::Ring<Stage, Stages.hopper, Threads>;

    static bool uses_engine() { return Kind == Loads::blocks && target::has(target::Feature::sm_90a); }
    static std::uint32_t depth() {
        return target::has(target::Feature::sm_90a)  ? Stages.hopper
               : target::has(target::Feature::sm_80) ? Stages.ampere
                                                     : 1;
    }

    // With the engine, the first thread refills a stage once every subgroup has freed it. No other thread waits for
    // that, so the warpgroups drift apart, and one has the tensor cores while the other does anything else.

    void start_engine() {
        if (group_.local_id() == 0) {
            ring_->start();
            LW_UNROLL_BY(1)
            for (std::uint32_t step = 0; step < Stages.hopper && step < steps_; ++step) ring_->fill(step, fill_);
        }
        group_.barrier();
    }

    void advance_engine() {
        if (step_ >= steps_) return;
        if (const std::uint32_t last = step_ - 1; step_ > 0 && steps_ - last > Stages.hopper) {
            ring_->free(group_.subgroup(), last);
            if (group_.local_id() == 0) ring_->fill(last + Stages.hopper, fill_);
        }
        ring_->wait_for(group_.subgroup(), step_);
    }

    void stop_engine() {
        group_.barrier();
        const std::uint32_t filled = (step_ > 0 ? step_ - 1 : 0) + Stages.hopper;
        if (group_.local_id() == 0) ring_->end(step_, filled < steps_ ? filled : steps_);
    }

    // Otherwise all threads load, a batch of copies a step, into the stage that a barrier has just freed.

    void start_threads() {
        LW_UNROLL_BY(1)
        for (std::uint32_t step = 0; step + 1 < depth(); ++step) fill_by_threads(step);
    }

    void fill_by_threads(std::uint32_t step) {
        auto loader = detail::Maker::make<Loader<Threads>>(Kind == Loads::gathers, nullptr, nullptr);
        if (step < steps_) fill_(loader, stages_[step % depth()], step);
        detail::commit_copies();
    }

    void advance_threads() {
        if (depth() > 1) wait_for_step();
        if (depth() == 1) group_.barrier();
        fill_by_threads(step_ + depth() - 1);
        if (depth() == 1) wait_for_step();
    }

    void wait_for_step() const {
        constexpr auto later_batches = [](std::uint32_t stages) { return stages > 2 ? stages - 2 : 0; };
        if (target::has(target::Feature::sm_90a)) {
            detail::wait_for_copies<later_batches(Stages.hopper)>();
        } else {
            detail::wait_for_copies<later_batches(Stages.ampere)>();
        }
        detail::publish(group_);
    }

    void stop_threads() const {
        detail::wait_for_copies<0>();
        group_.barrier();
    }

    Group<Threads> group_;
    std::uint32_t steps_;
    std::uint32_t step_ = 0;
    Fill fill_;
    Stage* stages_ = nullptr;
    Ring* ring_ = nullptr;
};

/// A pipeline of `steps` steps, each of which gets a `Stage`: a Shared tile, or a struct of them.
/// `fill(loader, stage, step)` starts a step's loads, and does nothing else that shows. It is called once for each
/// step, in order, by every thread or by the first alone, and may keep state in its captures.
template <class Stage, Depth Stages = Depth{}, Loads Kind = Loads::blocks, std::uint32_t Threads, class Fill>
[[nodiscard]] Pipeline<Stage, Stages, Kind, Threads, Fill> pipeline(Group<Threads> group, std::uint32_t steps,
                                                                    Fill fill) {
    return {group, steps, fill};
}

}  // namespace lanewise::tile
