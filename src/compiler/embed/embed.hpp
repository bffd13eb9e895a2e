#pragma once

#include "compiler/images.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/Linker/Linker.h>

namespace lanewise::compiler {

/// Puts built kernels into their host module, as the constants of <lanewise/detail/abi.hpp>.
/// Only a launch refers to them, so they need no registration and survive any way of linking.
class Embedder {
public:
    explicit Embedder(llvm::Module& host) : host_(host), linker_(host) {}

    /// Replaces the launch's request by the address of a KernelInfo, and drops the host's copy of its entry.
    Result<void> embed(const Launch& launch, std::vector<TargetImage> images);

private:
    Result<llvm::Constant*> code_of(const Launch& launch, TargetImage& built);
    llvm::Constant* sites_of(const Image& image);
    llvm::Constant* hidden_of(const HiddenArguments& hidden);
    llvm::Constant* string(llvm::StringRef contents);
    llvm::Constant* address_of(llvm::Constant* value);
    llvm::Constant* address_of_array(llvm::ArrayRef<llvm::Constant*> elements);
    llvm::Constant* word(std::size_t value);
    llvm::Constant* null();

    llvm::Module& host_;
    llvm::Linker linker_;
    llvm::StringMap<llvm::Constant*> strings_;
};

}  // namespace lanewise::compiler
