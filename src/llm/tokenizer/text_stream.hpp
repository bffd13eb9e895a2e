#pragma once

#include <string>
#include <string_view>

namespace lanewise::llm {

/// Holds back the bytes of a UTF-8 character until it is whole, since a character may span tokens.
/// Invariant: what comes out is what went in. Bytes that can never form a character pass through unchanged.
class TextStream {
public:
    [[nodiscard]] std::string push(std::string_view bytes);
    /// What is still held: at most three bytes, of a character that never ended.
    [[nodiscard]] std::string finish();

private:
    std::string held_;
};

}  // namespace lanewise::llm
