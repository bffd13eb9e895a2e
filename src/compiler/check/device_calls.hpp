#pragma once
// Builds an image's side of check_interface/image.hpp.

#include "check_interface/image.hpp"
#include "compiler/kernel.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/IRBuilder.h>

namespace lanewise::compiler::check {

namespace interface = lanewise::check;

/// Each call and load goes just before the instruction `at`, and a call names that instruction's line.
class DeviceCalls {
public:
    /// `thread` leads to the ThreadState. New sites are added to `sites`.
    DeviceCalls(llvm::Value& thread, std::vector<FaultSite>& sites) : thread_(thread), sites_(sites) {}

    llvm::Value* access(llvm::Instruction& at, llvm::Value* address, llvm::Value* bytes, llvm::Value* object,
                        interface::Manner manner);
    void fence(llvm::Instruction& at, interface::Manner manner);
    llvm::Value* meet(llvm::Instruction& at, interface::Meeting meeting, llvm::Value* value = nullptr,
                      llvm::Value* operand = nullptr);
    void poll(llvm::Instruction& at, const llvm::Instruction& read, llvm::Value* passes);

    /// The member of the ThreadState at `offset`.
    llvm::Value* member(llvm::Instruction& at, llvm::Type* type, std::size_t offset);

private:
    llvm::Value* call(llvm::Instruction& at, std::size_t offset, llvm::Type* result,
                      llvm::ArrayRef<llvm::Value*> arguments);
    llvm::Value* site_of_access(llvm::Instruction& access);
    llvm::Value* site_of(const llvm::Instruction& instruction);
    llvm::Value* word(std::uint32_t value);

    llvm::Value& thread_;
    std::vector<FaultSite>& sites_;
    llvm::StringMap<std::uint32_t> numbers_;
};

}  // namespace lanewise::compiler::check
