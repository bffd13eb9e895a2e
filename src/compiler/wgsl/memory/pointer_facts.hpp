#pragma once
// What can be known of each pointer before it is taken apart.

#include "compiler/wgsl/memory/place.hpp"
#include "compiler/wgsl/memory/roots.hpp"

#include <llvm/ADT/SmallBitVector.h>

namespace lanewise::compiler::wgsl {

/// The bytes that a getelementptr adds, modulo 2^64: `constant`, and each index, sign-extended, times its scale.
struct Displacement {
    llvm::SmallVector<std::pair<llvm::Value*, std::int64_t>, 2> terms;
    std::int64_t constant = 0;
};

/// Constant summands and factors are taken out of the indices, so that neighbours share their terms.
Displacement displacement_of(const llvm::GetElementPtrInst& step);

struct PointerFact {
    llvm::SmallBitVector roots;  ///< Those that it may lead into.
    /// The pointer that it is always an offset from: itself, if it is no offset or has several sources.
    const llvm::Value* source = nullptr;
    std::uint32_t unit = quad_bytes;  ///< Divides its distance from its origin.

    bool operator==(const PointerFact&) const = default;
};

class PointerFacts {
public:
    /// Also turns offsets from the host's addresses into 64-bit sums, since those may carry into the high word.
    /// Needs: encode_held_pointers, and no unreachable block.
    PointerFacts(llvm::Function& entry, const RootTable& roots);

    [[nodiscard]] PointerFact of(const llvm::Value& pointer) const;

private:
    void follow_integers(llvm::Function& entry);
    [[nodiscard]] PointerFact derive(const llvm::Instruction& pointer) const;

    const RootTable& roots_;
    llvm::DenseMap<const llvm::Value*, PointerFact> facts_;
};

}  // namespace lanewise::compiler::wgsl
