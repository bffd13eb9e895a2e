#pragma once
// Numbers a kernel's memory objects.
//
// As an integer, a pointer has its root's tag in the high word and its offset in the low one. Null has tag 0.

#include "compiler/wgsl/words.hpp"

#include <llvm/ADT/DenseMap.h>

#include <optional>

namespace lanewise::compiler::wgsl {

inline constexpr std::uint32_t arguments_root = 0;

inline std::uint32_t tag_of(std::uint32_t root) { return root + 1; }

class RootTable {
public:
    explicit RootTable(const Kernel& kernel);

    [[nodiscard]] std::uint32_t size() const { return roots_.size(); }
    [[nodiscard]] const Root& operator[](std::uint32_t root) const { return roots_[root]; }

    /// The root that `object` starts: the argument, an alloca, a global variable or a call of `lanewise_view`.
    [[nodiscard]] std::optional<std::uint32_t> root_of(const llvm::Value& object) const;
    /// A constant pointer, or an integer made from one, as a number. A function has an address that no root has.
    [[nodiscard]] std::uint64_t address_of(const llvm::Constant& pointer) const;

    [[nodiscard]] bool is_writable(std::uint32_t root) const;
    /// Whether other threads can reach it: a view or a shared array.
    [[nodiscard]] bool is_public(std::uint32_t root) const;
    [[nodiscard]] bool is_disjoint(std::uint32_t root) const;
    [[nodiscard]] bool may_overlap(std::uint32_t first, std::uint32_t second) const;

    /// Drops the roots that no word call names, but for the arguments, and renumbers the rest.
    /// Fails if the locals, or a constant, are too large for WebGPU.
    Result<std::vector<Root>> take_used(llvm::Function& entry) &&;

private:
    void add(const llvm::Value& object, RootKind kind, std::string name, std::uint64_t bytes);
    void add_view(const llvm::CallInst& view);
    void write(const llvm::Constant& part, std::uint64_t offset, std::vector<std::uint32_t>& words) const;

    const llvm::DataLayout& layout_;
    std::vector<Root> roots_;
    llvm::DenseMap<const llvm::Value*, std::uint32_t> numbers_;
    llvm::DenseMap<const llvm::Value*, std::uint32_t> functions_;
    llvm::DenseMap<std::uint32_t, detail::Access> accesses_;  ///< Of views, by root.
};

/// The offset in the argument block of the slot that a call of `lanewise_view` names.
std::uint32_t slot_of(const llvm::CallInst& view);

}  // namespace lanewise::compiler::wgsl
