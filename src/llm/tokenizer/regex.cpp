#include "llm/tokenizer/regex.hpp"

#include "formats/json_text.hpp"
#include "message/message.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>

namespace lanewise::llm {
namespace {

std::string describe(int code) {
    std::array<PCRE2_UCHAR, 256> message{};
    pcre2_get_error_message(code, message.data(), message.size());
    return reinterpret_cast<const char*>(message.data());
}

/// PCRE2 counts U+180E as white space, which Unicode and Oniguruma do not.
std::string with_unicode_space(std::string_view pattern) {
    std::string translated;
    while (!pattern.empty()) {
        const std::string_view unit = pattern.substr(0, pattern.front() == '\\' ? 2 : 1);
        translated += unit == R"(\s)" ? R"(\p{White_Space})" : unit == R"(\S)" ? R"(\P{White_Space})" : unit;
        pattern.remove_prefix(unit.size());
    }
    return translated;
}

/// The memory that one thread searches with.
struct Workspace {
    static constexpr std::size_t first_stack_size = std::size_t{32} << 10;
    static constexpr std::size_t max_stack_size = std::size_t{64} << 20;

    std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> match{pcre2_match_data_create(1, nullptr),
                                                                         pcre2_match_data_free};
    std::unique_ptr<pcre2_match_context, void (*)(pcre2_match_context*)> context{pcre2_match_context_create(nullptr),
                                                                                 pcre2_match_context_free};
    std::unique_ptr<pcre2_jit_stack, void (*)(pcre2_jit_stack*)> stack{
        pcre2_jit_stack_create(first_stack_size, max_stack_size, nullptr), pcre2_jit_stack_free};

    Workspace() { pcre2_jit_stack_assign(context.get(), nullptr, stack.get()); }
};

}  // namespace

Result<Regex> Regex::compile(std::string_view pattern) {
    constexpr std::uint32_t options =
        PCRE2_UTF | PCRE2_UCP | PCRE2_MULTILINE | PCRE2_ALT_EXTENDED_CLASS | PCRE2_NEVER_BACKSLASH_C;
    const std::string translated = with_unicode_space(pattern);
    int error = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code* code = pcre2_compile(reinterpret_cast<PCRE2_SPTR>(translated.data()), translated.size(), options,
                                     &error, &offset, nullptr);
    if (code == nullptr) {
        return failure(ErrorKind::bad_data, "the pattern '{}' is not valid: {}", formats::printable(pattern),
                       describe(error));
    }
    // Where this fails, searches use the interpreter.
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    Regex regex;
    regex.source_ = pattern;
    regex.code_ = std::shared_ptr<pcre2_code>(code, pcre2_code_free);
    return regex;
}

std::string Regex::escape(std::string_view literal) {
    std::string pattern;
    for (const char letter : literal) {
        if (std::string_view(R"(\^$.|?*+()[]{})").contains(letter)) pattern += '\\';
        pattern += letter;
    }
    return pattern;
}

Result<std::optional<Match>> Regex::find(std::string_view text, std::size_t start) const {
    thread_local const Workspace workspace;
    // Enough to cross the longest word a few times, and too little for a pattern that backtracks without end.
    const std::size_t steps = std::min<std::size_t>(10'000'000 + 8 * text.size(), UINT32_MAX);
    pcre2_set_match_limit(workspace.context.get(), static_cast<std::uint32_t>(steps));
    const int outcome =
        pcre2_match(static_cast<const pcre2_code*>(code_.get()), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(),
                    start, PCRE2_NO_UTF_CHECK, workspace.match.get(), workspace.context.get());
    if (outcome == PCRE2_ERROR_NOMATCH) return std::nullopt;
    if (outcome < 0) {
        return failure(ErrorKind::bad_data, "the tokenizer's pattern cannot split this text: {}", describe(outcome));
    }
    const PCRE2_SIZE* bounds = pcre2_get_ovector_pointer(workspace.match.get());
    return Match{bounds[0], bounds[1]};
}

}  // namespace lanewise::llm
