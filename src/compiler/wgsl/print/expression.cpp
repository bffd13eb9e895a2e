#include "compiler/wgsl/print/expression.hpp"

#include "message/message.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DerivedTypes.h>

namespace lanewise::compiler::wgsl {

namespace {

using Form = Expression::Form;

Form form_of(llvm::StringRef sign) {
    if (sign == "*" || sign == "/" || sign == "%") return Form::product;
    if (sign == "+" || sign == "-") return Form::sum;
    return sign == "&" || sign == "|" || sign == "^" || sign == "<<" || sign == ">>" ? Form::bitwise : Form::comparison;
}

/// In brackets if it binds less tightly than `loosest`.
std::string bracketed(const Expression& expression, Form loosest) {
    return expression.form <= loosest ? expression.text : "(" + expression.text + ")";
}

}  // namespace

Expression unary(llvm::StringRef sign, const Expression& operand) {
    return {sign.str() + bracketed(operand, Form::primary), Form::unary};
}

Expression binary(const Expression& left, llvm::StringRef sign, const Expression& right) {
    const Form form = form_of(sign);
    const std::string first = bracketed(left, form <= Form::sum ? form : Form::unary);
    const std::string second = bracketed(right, form == Form::sum ? Form::product : Form::unary);
    return {first + " " + sign.str() + " " + second, form};
}

Expression call(llvm::StringRef function, llvm::ArrayRef<Expression> arguments) {
    std::string written = function.str() + "(";
    for (const Expression& argument : arguments) {
        if (&argument != arguments.begin()) written += ", ";
        // `f(a < b, c > d)` would be read as a template.
        written += bracketed(argument, arguments.size() == 1 ? Form::comparison : Form::bitwise);
    }
    return {written + ")"};
}

Expression component(const Expression& vector, std::uint64_t lane) {
    return {bracketed(vector, Form::primary) + "." + "xyzw"[lane % 4]};
}

Expression word(std::uint64_t value) {
    return {value < 100'000 ? std::to_string(value) + "u" : "0x" + llvm::utohexstr(value, true) + "u"};
}

const char* type_name(const llvm::Type& type) {
    if (type.isIntegerTy(1)) return "bool";
    if (type.isIntegerTy(32)) return "u32";
    if (type.isFloatTy()) return "f32";
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type);
    return vector != nullptr && vector->getNumElements() == 4 && type.isIntOrIntVectorTy(32) ? "vec4u" : nullptr;
}

std::string identifier(llvm::StringRef hint, std::size_t number) {
    constexpr std::size_t longest = 24;
    const llvm::StringRef stem = hint.take_while([](char letter) { return llvm::isAlnum(letter) || letter == '_'; })
                                     .take_front(longest)
                                     .trim("_0123456789");
    return stem.empty() || stem.starts_with("lanewise") ? text("v{}", number) : text("{}_{}", stem.str(), number);
}

}  // namespace lanewise::compiler::wgsl
