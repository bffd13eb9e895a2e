#include "runtime/print/format.hpp"

#include "message/message.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>

namespace lanewise::printing {
namespace {

using detail::PrintKind;

/// Also for a width that is an argument, which could otherwise ask for 2 GiB of spaces.
constexpr std::int32_t widest = 9999;

std::string format_field(std::string_view spec, const Value& value) {
    const std::string pattern = "{:" + std::string(spec) + "}";
    const auto with = [&](const auto& held) { return format_arguments(pattern, std::make_format_args(held)); };
    const auto low = static_cast<std::uint32_t>(value.bits);
    switch (value.kind) {
        case PrintKind::boolean: return with(low != 0);
        case PrintKind::character: return with(static_cast<char>(low));
        case PrintKind::int32: return with(static_cast<std::int32_t>(low));
        case PrintKind::uint32: return with(low);
        case PrintKind::int64: return with(static_cast<std::int64_t>(value.bits));
        case PrintKind::uint64: return with(value.bits);
        case PrintKind::float32: return with(std::bit_cast<float>(low));
        case PrintKind::float64: return with(std::bit_cast<double>(value.bits));
        case PrintKind::text: break;
    }
    return with(value.text);
}

std::string format_line(std::string_view pattern, std::span<const Value> values) {
    std::string line;
    detail::scan_format(
        pattern, [&](char letter) { line += letter; },
        [&](std::size_t number, std::string_view spec) { line += format_field(spec, values[number]); });
    if (!pattern.ends_with('\n')) line += '\n';
    return line;
}

/// `spec` runs from the percent sign up to `conversion`, and has no asterisk.
std::string convert(const std::string& spec, char conversion, const Value& value) {
    const auto with = [&](const char* length, auto held) {
        const std::string pattern = spec + length + conversion;
        std::string converted(std::max(std::snprintf(nullptr, 0, pattern.c_str(), held), 0), '\0');
        std::snprintf(converted.data(), converted.size() + 1, pattern.c_str(), held);
        return converted;
    };
    if (conversion == 'p') return with("", reinterpret_cast<void*>(value.bits));
    if (value.kind == PrintKind::text) return with("", std::string(value.text).c_str());
    if (value.kind == PrintKind::float64) return with("", std::bit_cast<double>(value.bits));
    return is_wide(value.kind) ? with("ll", static_cast<unsigned long long>(value.bits))
                               : with("", static_cast<unsigned>(value.bits));
}

void add_number(std::string& spec, const Value& value) {
    const std::int32_t number = std::clamp(static_cast<std::int32_t>(value.bits), -widest, widest);
    // A negative precision counts as none. A negative width is its own flag.
    if (number < 0 && spec.ends_with('.')) {
        spec.pop_back();
    } else {
        spec += std::to_string(number);
    }
}

std::string format_as_printf(std::string_view pattern, std::span<const Value> values) {
    std::string output;
    std::string spec;
    std::size_t next = 0;
    for (const char letter : pattern) {
        if (spec.empty()) {
            (letter == '%' ? spec : output) += letter;
        } else if (letter == '*') {
            add_number(spec, values[next++]);
        } else if (std::string_view("-+ #.0123456789").contains(letter)) {
            spec += letter;
        } else {
            output += letter == '%' ? "%" : convert(spec, letter, values[next++]);
            spec.clear();
        }
    }
    return output;
}

}  // namespace

std::string format(const detail::PrintSite& site, std::span<const Value> values) {
    return (site.style == detail::PrintStyle::line ? format_line : format_as_printf)(site.format, values);
}

void write(std::string_view output) {
    std::fwrite(output.data(), 1, output.size(), stdout);
    std::fflush(stdout);
}

}  // namespace lanewise::printing
