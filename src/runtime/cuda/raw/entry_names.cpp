// Finds an entry by its symbol, or by a part of its C++ name.

#include "message/message.hpp"
#include "runtime/cuda/raw/code.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <ranges>

namespace lanewise::cuda {
namespace {

/// "image::fill<float>(float*, int)", or the symbol itself if it is not mangled.
std::string declaration_of(const Entry& entry) {
    if (!entry.symbol.starts_with("_Z")) return entry.symbol;
    const std::unique_ptr<char, decltype(&std::free)> demangled(
        abi::__cxa_demangle(entry.symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
    if (demangled == nullptr) return entry.symbol;
    const std::string_view declaration = demangled.get();
    constexpr std::string_view result = "void ";
    return std::string(declaration.substr(declaration.starts_with(result) ? result.size() : 0));
}

/// Without the brackets at its end, and what is in them.
std::string_view without_last(std::string_view name, char open, char close) {
    if (!name.ends_with(close)) return name;
    int depth = 0;
    for (std::size_t at = name.size(); at-- > 0;) {
        depth += static_cast<int>(name[at] == close) - static_cast<int>(name[at] == open);
        if (depth == 0) return name.substr(0, at);
    }
    return name;
}

std::string without_spaces(std::string name) {
    std::erase(name, ' ');
    return name;
}

enum class Match : std::uint8_t { none, without_namespace, whole, symbol };

Match match_of(const Entry& entry, std::string_view name) {
    if (entry.symbol == name) return Match::symbol;
    const std::string wanted = without_spaces(std::string(name));
    const std::string declaration = without_spaces(declaration_of(entry));
    const std::string_view with_template = without_last(declaration, '(', ')');
    Match best = Match::none;
    for (const std::string_view form :
         {std::string_view(declaration), with_template, without_last(with_template, '<', '>')}) {
        if (form == wanted) return Match::whole;
        if (form.ends_with("::" + wanted)) best = Match::without_namespace;
    }
    return best;
}

std::string list_of(const std::vector<const Entry*>& entries) {
    constexpr std::size_t most_listed = 40;
    std::string list;
    for (const Entry* entry : entries | std::views::take(most_listed)) list += "\n  " + declaration_of(*entry);
    if (entries.size() > most_listed) list += text("\n  and {} more", entries.size() - most_listed);
    return list;
}

}  // namespace

std::string readable_name(const Entry& entry) { return std::string(without_last(declaration_of(entry), '(', ')')); }

Result<const Entry*> find_entry(const Code& code, std::string_view name, const std::string& module_name) {
    if (code.entries.empty()) {
        return failure(ErrorKind::not_found, "{}: has no kernel '{}', nor any other: it has no .entry", module_name,
                       name);
    }
    // Among entries that do not match at all, every one ties.
    Match best = Match::none;
    std::vector<const Entry*> tied;
    for (const Entry& entry : code.entries) {
        const Match match = match_of(entry, name);
        if (match > best) tied.clear();
        best = std::max(best, match);
        if (match == best) tied.push_back(&entry);
    }
    if (best == Match::none) {
        return failure(ErrorKind::not_found, "{}: has no kernel '{}'; it has:{}", module_name, name, list_of(tied));
    }
    if (tied.size() == 1) return tied.front();
    return failure(ErrorKind::invalid_argument, "{}: several kernels are named '{}'; name one of these in full:{}",
                   module_name, name, list_of(tied));
}

}  // namespace lanewise::cuda
