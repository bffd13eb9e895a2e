#include "llm/tokenizer/marked_text.hpp"

#include <algorithm>

namespace lanewise::llm {

std::vector<ByteRange> ranges_within(std::span<const ByteRange> ranges, ByteRange window) {
    std::vector<ByteRange> parts;
    for (auto range = std::ranges::upper_bound(ranges, window.begin, {}, &ByteRange::end);
         range != ranges.end() && range->begin < window.end; ++range) {
        parts.push_back(
            {std::max(range->begin, window.begin) - window.begin, std::min(range->end, window.end) - window.begin});
    }
    return parts;
}

}  // namespace lanewise::llm
