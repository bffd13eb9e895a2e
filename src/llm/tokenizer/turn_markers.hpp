#pragma once
// The tokens that chat models put around a turn. Files do not always list them, or even mark them as control tokens.

#include <algorithm>
#include <array>
#include <string_view>

namespace lanewise::llm {

inline bool ends_turn(std::string_view spelling) {
    static constexpr auto names =
        std::to_array<std::string_view>({"<|endoftext|>", "<|end_of_text|>", "<|eot_id|>", "<|eom_id|>", "<|im_end|>",
                                         "<|end|>", "<end_of_turn>", "<eos>"});
    return std::ranges::contains(names, spelling);
}

inline bool marks_turn(std::string_view spelling) {
    return ends_turn(spelling) || spelling == "<|im_start|>" || spelling == "<start_of_turn>";
}

}  // namespace lanewise::llm
