#include "compiler/symbols.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

namespace lanewise::compiler {

namespace {

using OwnedText = std::unique_ptr<char, decltype(&std::free)>;

std::string replace_all(std::string name, llvm::StringRef pattern, llvm::StringRef replacement) {
    const llvm::Regex expression(pattern);
    while (expression.match(name)) name = expression.sub(replacement, name);
    return name;
}

/// Spelt as the Itanium demangler would.
std::string demangle_microsoft(llvm::StringRef symbol) {
    constexpr auto flags = llvm::MSDF_NoAccessSpecifier | llvm::MSDF_NoCallingConvention | llvm::MSDF_NoReturnType |
                           llvm::MSDF_NoMemberType | llvm::MSDF_NoVariableType;
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): they are bits.
    const OwnedText plain(llvm::microsoftDemangle(symbol, nullptr, nullptr, llvm::MSDemangleFlags(flags)), &std::free);
    if (plain == nullptr) return symbol.str();
    std::string name = replace_all(plain.get(), "`anonymous namespace'", "(anonymous namespace)");
    // The function around a local name is quoted, whatever the flags in full, and a block's number follows it.
    name = replace_all(name, "::`[0-9]+'|[`']|__cdecl ", "");
    name = replace_all(name, "(^|[^A-Za-z0-9_])(class|struct|union|enum) ", "\\1");
    return replace_all(name, "\\(void\\)", "()");
}

/// Parts a name at each `::` and space that is outside all brackets.
std::vector<std::string> split_scopes(llvm::StringRef name) {
    std::vector<std::string> scopes(1);
    int depth = 0;
    for (const char letter : name) {
        depth += static_cast<int>(llvm::StringRef("<([").contains(letter));
        depth = std::max(depth - static_cast<int>(llvm::StringRef(">)]").contains(letter)), 0);
        if (depth > 0 || (letter != ':' && letter != ' ')) {
            scopes.back() += letter;
        } else if (!scopes.back().empty()) {
            scopes.emplace_back();
        }
    }
    return scopes;
}

}  // namespace

std::string source_name(const llvm::GlobalValue& symbol) {
    llvm::StringRef name = symbol.getName();
    if (name.starts_with("?")) return replace_all(demangle_microsoft(name), "std::__1::", "std::");
    // An `asm` label, which on Mach-O spells out the underscore that other symbols are given.
    if (name.consume_front("\1") && symbol.getParent()->getTargetTriple().isOSBinFormatMachO()) name.consume_front("_");
    if (!name.starts_with("_Z")) return name.str();
    return replace_all(replace_all(llvm::demangle(name), "std::__(1|2|ndk1)::", "std::"), "\\[abi:[a-z0-9]+\\]", "");
}

std::vector<std::string> scopes_of(const llvm::GlobalValue& function) {
    const std::string symbol = function.getName().str();
    if (symbol.starts_with('?')) {
        std::vector<std::string> scopes = split_scopes(demangle_microsoft(symbol));
        const auto own = llvm::find_if(llvm::reverse(scopes), [](llvm::StringRef part) { return part.contains('('); });
        if (own == scopes.rend() || own + 1 == scopes.rend()) return {""};
        return {scopes.begin(), own.base() - 1};
    }
    llvm::ItaniumPartialDemangler demangler;
    if (demangler.partialDemangle(symbol.c_str())) return {""};
    return split_scopes(OwnedText(demangler.getFunctionDeclContextName(nullptr, nullptr), &std::free).get());
}

}  // namespace lanewise::compiler
