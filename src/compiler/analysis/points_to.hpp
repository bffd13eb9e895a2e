#pragma once
// Which objects each pointer in a kernel may lead to.

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include <cstdint>
#include <map>

namespace lanewise::compiler {

/// The byte offsets `first + n * stride`, for any integer n. The stride keeps the fields of an array's elements apart.
struct Offsets {
    std::int64_t first = 0;
    std::int64_t stride = 0;
    auto operator<=>(const Offsets&) const = default;
};

struct Pointees {
    /// Local variables, globals, functions, the argument block, and the calls that make views and shared arrays.
    llvm::SmallMapVector<const llvm::Value*, Offsets, 2> objects;
    /// It may be an address from outside the kernel: read from the arguments or a buffer, or made from a number.
    bool foreign = false;
    /// It may be plain data. That makes a pointer foreign only if it has no object, since a union can hold either.
    bool data = false;

    [[nodiscard]] bool empty() const { return objects.empty() && !foreign && !data; }
};

/// Follows pointers through values, local memory and calls, with no regard to order or to the caller.
class PointsTo {
public:
    explicit PointsTo(const llvm::Function& entry);

    [[nodiscard]] Pointees of(const llvm::Value& value) const;

private:
    void settle(const llvm::Module& module);
    void seed(const llvm::GlobalVariable& global, const llvm::Constant& part, std::int64_t offset);
    void visit(const llvm::Instruction& instruction);
    void visit_call(const llvm::CallBase& call);
    [[nodiscard]] Pointees derive(const llvm::Operator& operation) const;
    [[nodiscard]] Pointees load(const llvm::Value& address, llvm::Type* type) const;
    void store(const llvm::Value& address, const llvm::Value& value);
    void copy(const llvm::Value& destination, const llvm::Value& source, const llvm::Value& length);
    void add(const llvm::Value& value, const Pointees& more);
    [[nodiscard]] bool is_written_by_host(const llvm::Value& object) const;

    const llvm::Argument* arguments_;
    const llvm::DataLayout& layout_;
    llvm::DenseMap<const llvm::Value*, Pointees> values_;
    llvm::DenseMap<const llvm::Function*, Pointees> results_;
    llvm::DenseMap<const llvm::Value*, std::map<Offsets, Pointees>> contents_;
    bool changed_ = false;
};

}  // namespace lanewise::compiler
