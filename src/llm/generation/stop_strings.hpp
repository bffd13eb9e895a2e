#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lanewise::llm {

/// Passes a text on up to the first of some strings, and holds back what may be the beginning of one.
/// Invariant: where it cuts does not depend on how the text was divided. The string that ends first wins.
class StopStrings {
public:
    /// Needs: none is empty.
    explicit StopStrings(std::vector<std::string> strings) : strings_(std::move(strings)) {}

    /// Needs: not `has_stopped`.
    [[nodiscard]] std::string push(std::string_view bytes);
    [[nodiscard]] bool has_stopped() const { return has_stopped_; }
    /// What is held: after a stop, the string and all that came with it.
    [[nodiscard]] std::string take_held() { return std::exchange(held_, {}); }

private:
    std::vector<std::string> strings_;
    std::string held_;
    bool has_stopped_ = false;
};

}  // namespace lanewise::llm
