#pragma once
// Carries host memory to the device through a ring of pinned blocks: the host fills one while the device drains
// another. The driver's own path for pageable memory copies on one core, and may wait for the stream first.

#include "runtime/cuda/context.hpp"
#include "runtime/cuda/fence.hpp"

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace lanewise::cuda {

/// Serves one stream, which must be idle when this is destroyed. Blocks are allocated as they are first needed.
class Staging {
public:
    Staging(Context& context, StreamHandle stream) : context_(context), stream_(stream) {}

    /// `bytes` are free on return. It blocks only when the whole ring is still on its way.
    Result<void> write(Address to, std::span<const std::byte> bytes);

private:
    struct Block {
        PinnedBlock memory;
        std::shared_ptr<Fence> drained;
    };

    Result<void> move_to_next_block();

    Context& context_;
    StreamHandle stream_;
    std::vector<Block> blocks_;
    std::size_t current_ = 0;
    std::size_t room_ = 0;  ///< Bytes left in the current block. Small writes share one.
};

}  // namespace lanewise::cuda
