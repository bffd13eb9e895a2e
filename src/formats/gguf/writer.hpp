#pragma once
// Writes GGUF version 3. Tensor data is streamed, so a model need not fit in memory.

#include <lanewise/result.hpp>

#include "formats/gguf/metadata.hpp"
#include "formats/stored_tensor.hpp"

#include <filesystem>
#include <functional>

namespace lanewise::formats {

/// Tensor data is asked for in pieces of this many blocks, and a last shorter one.
inline constexpr std::uint64_t gguf_piece_blocks = 1 << 16;

/// Fills `piece` with a tensor's blocks from `first_block` on. An error leaves no file.
using GgufPieceSource =
    std::function<Result<void>(std::size_t tensor, std::uint64_t first_block, std::span<std::byte> piece)>;

/// Atomic. Of each tensor the name, type and shape are used. "general.alignment", if it is there, is honoured.
Result<void> write_gguf(const std::filesystem::path& path, const GgufValues& metadata,
                        std::span<const StoredTensor> tensors, const GgufPieceSource& source);

}  // namespace lanewise::formats
