#pragma once
// WGSL expressions as text, with the brackets that its grammar needs.

#include <llvm/ADT/ArrayRef.h>
#include <llvm/IR/Value.h>

#include <cstdint>
#include <string>

namespace lanewise::compiler::wgsl {

struct Expression {
    /// WGSL orders only products above sums. Any other mixture of operators needs brackets.
    enum class Form : std::uint8_t { primary, unary, product, sum, bitwise, comparison };

    std::string text;
    Form form = Form::primary;
};

Expression unary(llvm::StringRef sign, const Expression& operand);
Expression binary(const Expression& left, llvm::StringRef sign, const Expression& right);
Expression call(llvm::StringRef function, llvm::ArrayRef<Expression> arguments);
/// `vector.x`, and so on.
Expression component(const Expression& vector, std::uint64_t lane);
Expression word(std::uint64_t value);

/// Null for a type that WGSL is not given.
const char* type_name(const llvm::Type& type);

/// An identifier that recalls `hint` and ends in `number`, so that it is no keyword and none of the runtime's names.
std::string identifier(llvm::StringRef hint, std::size_t number);

}  // namespace lanewise::compiler::wgsl
