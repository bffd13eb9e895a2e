#pragma once

#include <cstddef>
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

}  // namespace lanewise::llm
