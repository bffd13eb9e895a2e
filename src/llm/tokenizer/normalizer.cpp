#include "llm/tokenizer/normalizer.hpp"

#include "llm/tokenizer/spelling.hpp"
#include "llm/tokenizer/utf8.hpp"
#include "message/message.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

namespace lanewise::llm {
namespace {

using Codes = std::vector<utf8proc_int32_t>;

Codes decompose(std::string_view valid_text, utf8proc_option_t options) {
    Codes codes;
    std::array<utf8proc_int32_t, 32> parts{};  // Unicode promises at most 18.
    while (!valid_text.empty()) {
        const Character character = first_character(valid_text);
        const utf8proc_ssize_t count = utf8proc_decompose_char(static_cast<utf8proc_int32_t>(character.code),
                                                               parts.data(), parts.size(), options, nullptr);
        codes.insert(codes.end(), parts.begin(), parts.begin() + count);
        valid_text.remove_prefix(character.length);
    }
    return codes;
}

std::uint8_t combining_class(utf8proc_int32_t code) {
    return static_cast<std::uint8_t>(utf8proc_get_property(code)->combining_class);
}

/// Stable, and by counting, so that it is linear in the length of the run.
void sort_marks(std::span<utf8proc_int32_t> marks) {
    std::array<std::uint32_t, 256> places{};
    for (const utf8proc_int32_t code : marks) ++places[combining_class(code)];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    for (const utf8proc_int32_t code : Codes(marks.begin(), marks.end())) marks[places[combining_class(code)]++] = code;
}

/// utf8proc would do this itself, but in time quadratic in the length of a run of marks.
void order_marks(Codes& codes) {
    for (auto first = codes.begin(); first != codes.end();) {
        const auto last = std::ranges::find(first, codes.end(), 0, combining_class);
        if (!std::ranges::is_sorted(first, last, {}, combining_class)) sort_marks({first, last});
        first = last == first ? last + 1 : last;
    }
}

Result<std::string> rewrite(const UnicodeForm& form, std::string_view text) {
    const auto options = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | (form.compatibility ? UTF8PROC_COMPAT : 0) |
                                                        (form.composed ? UTF8PROC_COMPOSE : UTF8PROC_DECOMPOSE));
    std::string normal;
    while (!text.empty()) {
        const Run run = first_run(text);
        text.remove_prefix(run.bytes.size());
        if (!run.valid) {
            normal += run.bytes;
            continue;
        }
        Codes codes = decompose(run.bytes, options);
        order_marks(codes);
        codes.resize(static_cast<std::size_t>(utf8proc_normalize_utf32(codes.data(), std::ssize(codes), options)));
        for (const utf8proc_int32_t code : codes) normal += to_utf8(static_cast<char32_t>(code));
    }
    return normal;
}

Result<std::string> rewrite(const Prepend& prepend, std::string_view text) {
    return text.empty() ? "" : prepend.prefix + std::string(text);
}

Result<std::string> rewrite(const Replace& replace, std::string_view text) {
    std::size_t size = text.size();
    for (std::size_t at = 0; (at = text.find(replace.from, at)) != std::string_view::npos; at += replace.from.size()) {
        size = size - replace.from.size() + replace.to.size();
    }
    LW_TRY(check_text_size(size));
    return replace_all(text, replace.from, replace.to);
}

Result<void> check_growth(std::size_t original_size, std::size_t size) {
    if (size <= max_growth * original_size) return check_text_size(size);
    return failure(ErrorKind::bad_data,
                   "the tokenizer's normalizers make {} bytes of {}; the limit is {} times as many", size,
                   original_size, max_growth);
}

Result<MarkedText> rewrite_marked(const Normalizer& step, const MarkedText& text) {
    MarkedText normal;
    std::size_t done = 0;
    const auto advance_to = [&](std::size_t end) -> Result<void> {
        const std::string_view part = std::string_view(text.bytes).substr(done, end - done);
        const bool has_prefix = done > 0 && std::holds_alternative<Prepend>(step);
        normal.bytes += LW_TRY(normalize({&step, has_prefix ? 0U : 1U}, part));
        done = end;
        return check_text_size(normal.bytes.size());
    };
    for (const ByteRange& range : text.trusted) {
        LW_TRY(advance_to(range.begin));
        const std::size_t begin = normal.bytes.size();
        LW_TRY(advance_to(range.end));
        normal.trusted.push_back({begin, normal.bytes.size()});
    }
    LW_TRY(advance_to(text.bytes.size()));
    return normal;
}

}  // namespace

Result<void> check_text_size(std::size_t size) {
    if (size <= max_text_size) return {};
    return failure(ErrorKind::invalid_argument,
                   "the text is beyond the tokenizer's limit of {} MiB; encode it in parts", max_text_size >> 20);
}

Result<std::string> normalize(std::span<const Normalizer> steps, std::string_view text) {
    std::string normal(text);
    for (const Normalizer& step : steps) {
        normal = LW_TRY(std::visit([&](const auto& rule) { return rewrite(rule, normal); }, step));
        LW_TRY(check_growth(text.size(), normal.size()));
    }
    return normal;
}

Result<MarkedText> normalize(std::span<const Normalizer> steps, MarkedText text) {
    const std::size_t original_size = text.bytes.size();
    for (const Normalizer& step : steps) {
        text = LW_TRY(rewrite_marked(step, text));
        LW_TRY(check_growth(original_size, text.bytes.size()));
    }
    return text;
}

}  // namespace lanewise::llm
