#include "compiler/wgsl/word_calls.hpp"

#include <llvm/IR/Module.h>

#include <array>
#include <utility>

namespace lanewise::compiler::wgsl {

namespace {

constexpr llvm::StringRef prefix = "wgsl.";

/// In the order of WordOperation.
constexpr auto names = std::to_array<llvm::StringRef>(
    {"load", "store", "load4", "store4", "atomic.add", "atomic.sub", "atomic.and", "atomic.or", "atomic.xor",
     "atomic.umin", "atomic.umax", "atomic.exchange", "atomic.load", "compare_exchange"});
static_assert(names.size() == std::to_underlying(WordOperation::compare_exchange) + 1);

llvm::FunctionType* type_of(WordOperation operation, llvm::LLVMContext& context) {
    llvm::Type* word = llvm::Type::getInt32Ty(context);
    llvm::Type* quad = llvm::FixedVectorType::get(word, 4);
    llvm::Type* nothing = llvm::Type::getVoidTy(context);
    switch (operation) {
        case WordOperation::load: return llvm::FunctionType::get(word, {word, word}, false);
        case WordOperation::store: return llvm::FunctionType::get(nothing, {word, word, word}, false);
        case WordOperation::load4: return llvm::FunctionType::get(quad, {word, word}, false);
        case WordOperation::store4: return llvm::FunctionType::get(nothing, {word, word, quad}, false);
        case WordOperation::compare_exchange: return llvm::FunctionType::get(word, {word, word, word, word}, false);
        default: return llvm::FunctionType::get(word, {word, word, word}, false);
    }
}

llvm::Function* declare(llvm::Module& module, WordOperation operation) {
    const std::string name = (prefix + name_of(operation)).str();
    if (llvm::Function* known = module.getFunction(name)) return known;
    auto* function =
        llvm::Function::Create(type_of(operation, module.getContext()), llvm::Function::ExternalLinkage, name, module);
    function->setDoesNotThrow();
    function->setWillReturn();
    function->addFnAttr(llvm::Attribute::NoMerge);
    function->setOnlyAccessesInaccessibleMemory();
    if (operation == WordOperation::load || operation == WordOperation::load4) function->setOnlyReadsMemory();
    return function;
}

}  // namespace

std::optional<WordCall> word_call_of(const llvm::Value& value) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
    if (call == nullptr) return std::nullopt;
    llvm::StringRef name = call->getCalledOperand()->getName();
    if (!name.consume_front(prefix)) return std::nullopt;
    const auto* found = llvm::find(llvm::ArrayRef(names), name);
    if (found == names.data() + names.size()) return std::nullopt;
    return WordCall{static_cast<WordOperation>(found - names.data()),
                    static_cast<std::uint32_t>(llvm::cast<llvm::ConstantInt>(call->getArgOperand(0))->getZExtValue()),
                    call->getArgOperand(1)};
}

llvm::StringRef name_of(WordOperation operation) { return names[std::to_underlying(operation)]; }

llvm::CallInst* create_word_call(llvm::IRBuilderBase& builder, WordOperation operation, std::uint32_t root,
                                 llvm::Value* index, llvm::ArrayRef<llvm::Value*> values) {
    llvm::SmallVector<llvm::Value*, 4> operands{builder.getInt32(root), index};
    llvm::append_range(operands, values);
    return builder.CreateCall(declare(*builder.GetInsertBlock()->getModule(), operation), operands);
}

void mark_unchanging(llvm::CallInst& load) { load.setDoesNotAccessMemory(); }

}  // namespace lanewise::compiler::wgsl
