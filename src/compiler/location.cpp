#include "compiler/location.hpp"

#include "message/message.hpp"

#include <llvm/ADT/SmallString.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

namespace lanewise::compiler {

namespace {

std::string whole_path(const llvm::DIFile& file) {
    if (llvm::sys::path::is_absolute(file.getFilename()) || file.getDirectory().empty()) {
        return file.getFilename().str();
    }
    return (file.getDirectory() + "/" + file.getFilename()).str();
}

/// Parts of the paths of our headers, of compilers' and of each platform's C and C++ libraries.
constexpr llvm::StringLiteral library_folders[] = {"include/lanewise/", "/include/c++/", "/lib/clang/",
                                                   "/lib/gcc/",         "/usr/include/", "/sysroot/include/",
                                                   "/VC/Tools/MSVC/",   "/Windows Kits/"};

bool is_library_header(const llvm::DIFile& file) {
    const std::string path = llvm::sys::path::convert_to_slash(whole_path(file));
    return llvm::any_of(library_folders, [&](llvm::StringRef part) { return llvm::StringRef(path).contains(part); });
}

/// Clang splits off any prefix that a path shares with the working folder, so a name alone may lead nowhere.
std::string shown_path(const llvm::DILocation& location) {
    const llvm::DICompileUnit* unit = location.getScope()->getSubprogram()->getUnit();
    const bool from_working_folder = unit != nullptr && unit->getDirectory() == location.getDirectory();
    llvm::SmallString<256> path(from_working_folder ? location.getFilename().str() : whole_path(*location.getFile()));
    llvm::sys::path::remove_dots(path);
    return path.str().str();
}

std::vector<Frame> frames_of(const llvm::Instruction& instruction) {
    std::vector<Frame> frames;
    for (const llvm::DILocation* at = instruction.getDebugLoc(); at != nullptr; at = at->getInlinedAt()) {
        if (at->getLine() == 0 || at->getFile() == nullptr || is_library_header(*at->getFile())) continue;
        frames.push_back(
            {{shown_path(*at), at->getLine(), at->getColumn()}, at->getScope()->getSubprogram()->getName().str()});
    }
    return frames;
}

}  // namespace

std::vector<Frame> call_chain(const llvm::Instruction& instruction) {
    constexpr int max_distance = 64;
    const llvm::Instruction* after = &instruction;
    for (int distance = 0; after != nullptr && distance < max_distance; ++distance, after = after->getNextNode()) {
        if (auto frames = frames_of(*after); !frames.empty()) return frames;
    }
    const llvm::Instruction* before = instruction.getPrevNode();
    for (int distance = 0; before != nullptr && distance < max_distance; ++distance, before = before->getPrevNode()) {
        if (auto frames = frames_of(*before); !frames.empty()) return frames;
    }
    return {};
}

SourceLocation user_location(const llvm::Instruction& instruction) {
    const std::vector<Frame> frames = call_chain(instruction);
    if (frames.empty()) return {instruction.getModule()->getSourceFileName(), 0, 0};
    return frames.front().location;
}

std::string to_string(const SourceLocation& location) {
    return text("{}:{}:{}", location.file, location.line, location.column);
}

}  // namespace lanewise::compiler
