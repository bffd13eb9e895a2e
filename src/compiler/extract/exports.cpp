#include "compiler/extract/exports.hpp"

#include "compiler/location.hpp"
#include "message/message.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>

namespace lanewise::compiler {

namespace {

constexpr llvm::StringRef export_marker = "lanewise_export";

/// The words of a detail::ExportedSignature.
std::vector<std::uint32_t> words_of(llvm::GlobalVariable& signature) {
    const llvm::DataLayout& layout = signature.getDataLayout();
    llvm::Type* word = llvm::Type::getInt32Ty(signature.getContext());
    std::vector<std::uint32_t> words;
    for (std::uint64_t offset = 0; offset < layout.getTypeAllocSize(signature.getValueType()); offset += 4) {
        const auto* value = llvm::dyn_cast_or_null<llvm::ConstantInt>(
            llvm::ConstantFoldLoadFromConst(signature.getInitializer(), word, llvm::APInt(64, offset), layout));
        words.push_back(value != nullptr ? value->getZExtValue() : 0);
    }
    return words;
}

std::optional<Export> read_export(llvm::User& user) {
    auto* request = llvm::dyn_cast<llvm::CallInst>(&user);
    if (request == nullptr || request->arg_size() != 3) return std::nullopt;
    llvm::StringRef name;
    auto* entry = llvm::dyn_cast<llvm::Function>(request->getArgOperand(1));
    auto* signature = llvm::dyn_cast<llvm::GlobalVariable>(request->getArgOperand(2));
    if (!llvm::getConstantStringInfo(request->getArgOperand(0), name) || entry == nullptr || entry->isDeclaration() ||
        signature == nullptr || !signature->hasInitializer()) {
        return std::nullopt;
    }
    const std::vector<std::uint32_t> words = words_of(*signature);
    if (words.size() < 2 || (words.size() - 2) / 3 < words[1]) return std::nullopt;

    Export found{.launch = {.request = request, .entry = entry}, .kernel = {.name = name.str()}};
    for (std::size_t at = 2; found.kernel.parameters.size() < words[1]; at += 3) {
        found.kernel.parameters.push_back({static_cast<detail::CudaKind>(words[at]), words[at + 1], words[at + 2]});
    }
    found.launch.argument_bytes = sizeof(detail::LaunchHeader) + words[1] * sizeof(detail::ViewSlot);
    found.launch.argument_alignment = alignof(detail::LaunchHeader);
    found.launch.group_size = words[0];
    found.launch.name = found.kernel.name;
    // Until the end it goes by a name that no function of the C library has.
    found.launch.symbol = found.kernel.name + "_exported";
    found.launch.location = user_location(*request);
    return found;
}

}  // namespace

Result<std::vector<Export>> find_exports(llvm::Module& host) {
    std::vector<Export> exports;
    llvm::Function* marker = host.getFunction(export_marker);
    if (marker == nullptr) return exports;
    for (llvm::User* user : marker->users()) {
        std::optional<Export> found = read_export(*user);
        if (!found) {
            return failure(ErrorKind::invalid_argument, "{}: {} is for LW_EXPORT_KERNEL alone",
                           host.getSourceFileName(), export_marker.str());
        }
        exports.push_back(std::move(*found));
    }
    const auto order = [](const Export& each) {
        return std::tie(each.launch.location.file, each.launch.location.line, each.kernel.name);
    };
    llvm::sort(exports, [&](const Export& a, const Export& b) { return order(a) < order(b); });

    llvm::StringSet<> names;
    llvm::DenseSet<const llvm::Function*> entries;
    for (const auto& [launch, kernel] : exports) {
        const char* flaw = !llvm::isASCII(kernel.name) || kernel.name == "_" ? "PTX does not allow that name"
                           : !names.insert(kernel.name).second               ? "another kernel has that name"
                           : !entries.insert(launch.entry).second            ? "its function is exported already"
                                                                             : nullptr;
        if (flaw == nullptr) continue;
        return failure(ErrorKind::invalid_argument, "{}: cannot export '{}': {}", to_string(launch.location),
                       kernel.name, flaw);
    }
    return exports;
}

}  // namespace lanewise::compiler
