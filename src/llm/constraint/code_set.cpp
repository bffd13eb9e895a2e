#include "llm/constraint/code_set.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <bit>

namespace lanewise::llm::schemas {
namespace {

struct CategoryRun {
    CodeRange codes;
    std::string_view category;
};

std::vector<CategoryRun> category_runs() {
    std::vector<CategoryRun> runs;
    for (char32_t code = 0; code <= last_code; ++code) {
        const char* category = utf8proc_category_string(static_cast<utf8proc_int32_t>(code));
        if (runs.empty() || runs.back().category.data() != category) runs.push_back({{code, code}, category});
        runs.back().codes.last = code;
    }
    return runs;
}

}  // namespace

CodeSet normalized(CodeSet ranges) {
    std::ranges::sort(ranges, {}, &CodeRange::first);
    CodeSet set;
    for (const CodeRange range : ranges) {
        if (set.empty() || range.first > set.back().last + 1) set.push_back(range);
        set.back().last = std::max(set.back().last, range.last);
    }
    return set;
}

CodeSet all_codes_but(const CodeSet& set) {
    CodeSet others;
    char32_t next = 0;
    for (const CodeRange range : set) {
        if (range.first > next) others.push_back({next, range.first - 1});
        next = range.last + 1;
    }
    if (next <= last_code) others.push_back({next, last_code});
    return others;
}

bool holds(const CodeSet& set, char32_t code) {
    const auto found = std::ranges::lower_bound(set, code, {}, &CodeRange::last);
    return found != set.end() && found->first <= code;
}

std::optional<CodeSet> shorthand_class(char32_t letter) {
    switch (letter) {
        case 'd': return CodeSet{{'0', '9'}};
        case 'w': return CodeSet{{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}};
        case 's':
            return CodeSet{{'\t', '\r'},     {' ', ' '},       {0xA0, 0xA0},     {0x1680, 0x1680}, {0x2000, 0x200A},
                           {0x2028, 0x2029}, {0x202F, 0x202F}, {0x205F, 0x205F}, {0x3000, 0x3000}, {0xFEFF, 0xFEFF}};
        case 'D':
        case 'S':
        case 'W': return all_codes_but(*shorthand_class(letter - 'A' + 'a'));
        default: return std::nullopt;
    }
}

std::optional<CodeSet> general_category(std::u32string_view name) {
    if (name == U"Letter" || name == U"Mark" || name == U"Number" || name == U"Punctuation" || name == U"Symbol") {
        name = name.substr(0, 1);
    }
    if (name.empty() || name.size() > 2) return std::nullopt;
    static const std::vector<CategoryRun> runs = category_runs();
    CodeSet set;
    for (const auto& [codes, category] : runs) {
        const auto same = [](char32_t code, char letter) { return code == static_cast<char32_t>(letter); };
        if (std::ranges::equal(name, category.substr(0, name.size()), same)) set.push_back(codes);
    }
    if (set.empty()) return std::nullopt;
    return normalized(std::move(set));
}

std::optional<char32_t> hexadecimal_digit(char32_t code) {
    if (code >= '0' && code <= '9') return code - '0';
    if (code >= 'a' && code <= 'f') return code - 'a' + 10;
    if (code >= 'A' && code <= 'F') return code - 'A' + 10;
    return std::nullopt;
}

std::u32string code_points(std::string_view bytes) {
    std::u32string codes;
    for (const char each : bytes) {
        const auto byte = static_cast<unsigned char>(each);
        const int ones = std::countl_one(byte);
        if (ones != 1) codes.push_back(0);
        codes.back() = codes.back() << 6 | (byte & 0x7FU >> ones);
    }
    return codes;
}

}  // namespace lanewise::llm::schemas
