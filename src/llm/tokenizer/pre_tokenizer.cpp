#include "llm/tokenizer/pre_tokenizer.hpp"

#include "llm/tokenizer/normalizer.hpp"
#include "llm/tokenizer/spelling.hpp"
#include "llm/tokenizer/utf8.hpp"

namespace lanewise::llm {
namespace {

/// Takes a part of the text that is being split, as a view of that text.
using PartSink = std::function<Result<void>(std::string_view part)>;

/// Whether a stretch of text belongs to the same word as the one before it.
bool joins(Delimiter rule, bool previous_is_delimiter, bool is_delimiter) {
    switch (rule) {
        case Delimiter::merged_with_previous: return is_delimiter && !previous_is_delimiter;
        case Delimiter::merged_with_next: return previous_is_delimiter && !is_delimiter;
        case Delimiter::contiguous: return previous_is_delimiter == is_delimiter;
        default: return false;
    }
}

Result<void> split_valid_text(const Split& split, std::string_view text, const PartSink& sink) {
    std::size_t word_begin = 0;
    std::size_t word_end = 0;
    bool previous_is_delimiter = false;
    const auto advance_to = [&](std::size_t end, bool matched) -> Result<void> {
        if (end == word_end) return {};
        const bool is_delimiter = matched != split.inverted;
        if (!joins(split.delimiter, previous_is_delimiter, is_delimiter)) {
            LW_TRY(sink(text.substr(word_begin, word_end - word_begin)));
            word_begin = is_delimiter && split.delimiter == Delimiter::removed ? end : word_end;
        }
        word_end = end;
        previous_is_delimiter = is_delimiter;
        return {};
    };
    for (std::size_t start = 0; start < text.size();) {
        const std::optional<Match> match = LW_TRY(split.pattern.find(text, start));
        if (!match || match->begin == text.size()) break;
        LW_TRY(advance_to(match->begin, false));
        LW_TRY(advance_to(match->end, true));
        // An empty match still cuts, but the search must move past it.
        start = match->end + (match->end == match->begin ? first_character(text.substr(match->end)).length : 0);
    }
    LW_TRY(advance_to(text.size(), false));
    return sink(text.substr(word_begin, word_end - word_begin));
}

Result<void> split_text(const Split& split, std::string_view text, const PartSink& sink) {
    while (!text.empty()) {
        const Run run = first_run(text);
        LW_TRY(run.valid ? split_valid_text(split, run.bytes, sink) : sink(run.bytes));
        text.remove_prefix(run.bytes.size());
    }
    return {};
}

}  // namespace

Result<void> for_each_word(std::span<const PreTokenizer> steps, std::string_view text, bool starts_text,
                           const WordSink& sink) {
    if (text.empty()) return {};
    LW_TRY(check_text_size(text.size()));
    if (steps.empty()) {
        sink(text);
        return {};
    }
    const PreTokenizer& step = steps.front();
    const auto go_on = [&](std::string_view word) { return for_each_word(steps.subspan(1), word, starts_text, sink); };
    if (const auto* split = std::get_if<Split>(&step)) {
        return split_text(*split, text, [&](std::string_view part) {
            return for_each_word(steps.subspan(1), part, starts_text && part.data() == text.data(), sink);
        });
    }
    if (const auto* ensure = std::get_if<EnsureSpace>(&step)) {
        const bool has_space = text.starts_with(' ') || (ensure->marker_counts && text.starts_with(space_marker));
        if (has_space || (ensure->first_word_only && !starts_text)) return go_on(text);
        return go_on(" " + std::string(text));
    }
    if (std::holds_alternative<MarkSpaces>(step)) return go_on(replace_all(text, " ", space_marker));
    return go_on(to_byte_alphabet(text));
}

}  // namespace lanewise::llm
