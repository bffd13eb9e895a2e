#pragma once
// The memory that a kernel can reach, and which part of it each pointer came from.

#include "compiler/check/device_calls.hpp"

#include <llvm/ADT/MapVector.h>

namespace lanewise::compiler::check {

class Objects {
public:
    Objects(llvm::Function& entry, std::uint32_t argument_bytes);

    /// The number of the object that `pointer` came from, as a value that is ready wherever the pointer is.
    /// It is 0 for a pointer that was kept in memory or made from a number.
    llvm::Value* number_of(llvm::Value* pointer);
    /// Whether an access is sure to stay inside memory that no other thread can write.
    [[nodiscard]] bool is_harmless(const llvm::Value* address, const llvm::Value* bytes, bool writes) const;

    /// Replaces the views, the shared arrays and the allocas with addresses in the memory that the device supplies.
    /// Returns the array of interface::Object. Nothing above may be used after this.
    llvm::Constant* place(DeviceCalls& device);

    std::uint64_t shared_bytes = 0;
    std::uint64_t local_bytes = 0;

private:
    llvm::Value* trace(llvm::Value* pointer);
    llvm::Constant* constant_number(llvm::Value* object);

    llvm::Function& entry_;
    llvm::MapVector<llvm::Value*, interface::Object> objects_;
    llvm::DenseMap<llvm::Value*, llvm::Value*> numbers_;
    std::vector<llvm::PHINode*> open_phis_;
};

}  // namespace lanewise::compiler::check
