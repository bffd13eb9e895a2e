#pragma once
// Needs `target::Feature::sm_90`.

#include <lanewise/ptx.hpp>

#include <cstdint>

namespace lanewise::sm90 {

/// An `mbarrier`, which lives in shared memory. A phase ends once the set number of threads has arrived, and the bytes
/// that they expect have landed. The next then begins.
class alignas(8) Barrier {
public:
    /// One thread calls this, and then all meet at a barrier of their group or cluster.
    void start(std::uint32_t arrivals) {
        ptx<"mbarrier.init.shared::cta.b64 [%0], %1; fence.mbarrier_init.release.cluster;">(shared_address(this),
                                                                                            arrivals);
    }
    /// Comes before its memory is used for anything else, or started again.
    void end() { ptx<"mbarrier.inval.shared::cta.b64 [%0];">(shared_address(this)); }

    void arrive() { ptx<"mbarrier.arrive.shared::cta.b64 _, [%0];">(shared_address(this)); }
    /// Arrives, and makes the phase also wait for that many bytes of tensor copies, started before or after.
    void arrive_expecting(std::uint32_t bytes) {
        ptx<"mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;">(shared_address(this), bytes);
    }
    /// Arrives at the barrier that lies in the same place in that group of the cluster.
    void arrive_in_group(std::uint32_t rank) {
        ptx<"{ .reg .b32 remote; mapa.shared::cluster.u32 remote, %0, %1; "
            "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [remote]; }">(shared_address(this), rank);
    }

    /// Waits for the end of a phase, counted from 0. Only its parity is looked at, so it is the current or the last.
    void wait(std::uint32_t phase) {
        ptx<"{ .reg .pred ended; again: mbarrier.try_wait.parity.shared::cta.b64 ended, [%0], %1; "
            "@!ended bra again; }">(shared_address(this), phase & 1);
    }

private:
    [[maybe_unused]] std::uint64_t state_;
};

/// Orders the thread's plain writes to shared memory before what tensor copies and `wgmma` do after the next barrier.
inline void fence_for_async() { ptx<"fence.proxy.async.shared::cta;">(); }

}  // namespace lanewise::sm90
