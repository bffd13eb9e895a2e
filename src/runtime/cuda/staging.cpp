#include "runtime/cuda/staging.hpp"

#include "runtime/host/parallel_copy.hpp"

#include <algorithm>
#include <utility>

namespace lanewise::cuda {
namespace {

constexpr std::size_t block_bytes = 8 << 20;
constexpr std::size_t ring_size = 4;
constexpr std::size_t piece_alignment = 256;

}  // namespace

Result<void> Staging::write(Address to, std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        if (room_ == 0) LW_TRY(move_to_next_block());
        const std::size_t length = std::min(bytes.size(), room_);
        std::byte* piece = static_cast<std::byte*>(blocks_[current_].memory.get()) + (block_bytes - room_);
        host::parallel_copy(piece, bytes.data(), length);
        LW_TRY(context_.check(context_.enter().cuMemcpyHtoDAsync_v2(to, piece, length, stream_), "write a buffer"));
        room_ = (room_ - length) / piece_alignment * piece_alignment;
        to += length;
        bytes = bytes.subspan(length);
    }
    return {};
}

Result<void> Staging::move_to_next_block() {
    std::size_t next = 0;
    if (!blocks_.empty()) {
        blocks_[current_].drained = LW_TRY(Fence::record(context_, stream_, event_disable_timing));
        next = (current_ + 1) % ring_size;
    }
    if (next < blocks_.size()) {
        LW_TRY(blocks_[next].drained->wait());
    } else {
        PinnedBlock memory(context_);
        LW_TRY(context_.check(context_.enter().cuMemHostAlloc(memory.out(), block_bytes, 0),
                              "pin host memory to write through"));
        blocks_.push_back({std::move(memory), nullptr});
    }
    current_ = next;
    room_ = block_bytes;
    return {};
}

}  // namespace lanewise::cuda
