#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace lanewise::llm {

struct ByteRange {
    std::size_t begin = 0;
    std::size_t end = 0;

    bool operator==(const ByteRange&) const = default;
};

/// A prompt that knows which of its bytes a chat template wrote. Only those can spell a control token.
struct MarkedText {
    std::string bytes;
    std::vector<ByteRange> trusted;  ///< In order. None is empty, and no two touch.
};

/// The parts of `ranges` that lie within `window`, counted from its beginning. Needs: `ranges` is in order.
std::vector<ByteRange> ranges_within(std::span<const ByteRange> ranges, ByteRange window);

}  // namespace lanewise::llm
