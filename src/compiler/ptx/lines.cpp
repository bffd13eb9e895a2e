#include "compiler/ptx/lines.hpp"

#include "compiler/location.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <map>

namespace lanewise::compiler::ptx {

namespace {

/// A profiler looks for the source from its own working folder, so the path is made whole.
SourceLocation whole_location(const llvm::Instruction& instruction) {
    SourceLocation location = user_location(instruction);
    const llvm::DICompileUnit* unit = instruction.getDebugLoc()->getInlinedAtScope()->getSubprogram()->getUnit();
    llvm::SmallString<256> path;
    if (unit != nullptr && !llvm::sys::path::is_absolute(location.file)) path = unit->getDirectory();
    llvm::sys::path::append(path, location.file);
    // ptxas knows no escapes, so a quote would end the string.
    std::ranges::replace(path, '"', '?');
    location.file = path.str();
    return location;
}

}  // namespace

void keep_only_lines(llvm::Function& kernel) {
    llvm::Module& module = *kernel.getParent();
    std::map<const llvm::DILocation*, SourceLocation> known;
    std::vector<std::pair<llvm::Instruction*, const SourceLocation*>> lines;
    for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
        if (!instruction.getDebugLoc()) continue;
        const auto [entry, is_new] = known.try_emplace(instruction.getDebugLoc().get());
        if (is_new) entry->second = whole_location(instruction);
        if (entry->second.line != 0) lines.emplace_back(&instruction, &entry->second);
    }
    llvm::StripDebugInfo(module);
    if (lines.empty()) return;

    llvm::DIBuilder builder(module);
    const SourceLocation& first = *lines.front().second;
    llvm::DIFile* file = builder.createFile(first.file, "");
    builder.createCompileUnit(llvm::dwarf::DW_LANG_C_plus_plus, file, "lanewise", true, "", 0, "",
                              llvm::DICompileUnit::DebugDirectivesOnly);
    llvm::DISubprogram* function = builder.createFunction(
        file, kernel.getName(), "", file, first.line, builder.createSubroutineType(builder.getOrCreateTypeArray({})),
        first.line, llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition);
    kernel.setSubprogram(function);
    llvm::StringMap<llvm::DIScope*> scopes;
    for (const auto& [instruction, location] : lines) {
        llvm::DIScope*& scope = scopes[location->file];
        if (scope == nullptr) scope = builder.createLexicalBlockFile(function, builder.createFile(location->file, ""));
        instruction->setDebugLoc(llvm::DILocation::get(module.getContext(), location->line, 0, scope));
    }
    builder.finalize();
}

}  // namespace lanewise::compiler::ptx
