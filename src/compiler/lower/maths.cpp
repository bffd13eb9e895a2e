#include "compiler/lower/maths.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Linker/Linker.h>

namespace lanewise::compiler {

namespace {

/// The double forms; each has a float form that ends in `f`.
constexpr llvm::StringLiteral maths_functions[] = {
    "acos",      "acosh",     "asin", "asinh",     "atan",   "atan2", "atanh", "cbrt",   "ceil",   "copysign", "cos",
    "cosh",      "erf",       "erfc", "exp",       "exp10",  "exp2",  "expm1", "fabs",   "fdim",   "floor",    "fma",
    "fmax",      "fmin",      "fmod", "frexp",     "hypot",  "ilogb", "j0",    "j1",     "jn",     "ldexp",    "lgamma",
    "llrint",    "llround",   "log",  "log10",     "log1p",  "log2",  "logb",  "lrint",  "lround", "modf",     "nan",
    "nearbyint", "nextafter", "pow",  "remainder", "remquo", "rint",  "round", "scalbn", "sin",    "sincos",   "sinh",
    "sqrt",      "tan",       "tanh", "tgamma",    "trunc",  "y0",    "y1",    "yn",
};

constexpr llvm::StringLiteral character_functions[] = {
    "isalnum", "isalpha", "isblank", "iscntrl", "isdigit",  "isgraph", "islower",
    "isprint", "ispunct", "isspace", "isupper", "isxdigit", "tolower", "toupper",
};

alignas(4) constexpr unsigned char system_v_library[] = {
#embed "c_library-x86_64-linux-gnu.bc"
};
alignas(4) constexpr unsigned char mingw_library[] = {
#embed "c_library-x86_64-windows-gnu.bc"
};
alignas(4) constexpr unsigned char msvc_library[] = {
#embed "c_library-x86_64-windows-msvc.bc"
};
alignas(4) constexpr unsigned char arm_library[] = {
#embed "c_library-aarch64-linux-gnu.bc"
};
alignas(4) constexpr unsigned char apple_arm_library[] = {
#embed "c_library-arm64-apple-macos.bc"
};
alignas(4) constexpr unsigned char wasm_library[] = {
#embed "c_library-wasm64-unknown-emscripten.bc"
};

/// Each passes complex numbers and small structs in its own way, or has its own `char`, `long` or mangling.
llvm::ArrayRef<unsigned char> library_for(const llvm::Triple& host) {
    if (host.isWasm()) return wasm_library;
    if (host.isAArch64() && host.isOSDarwin()) return apple_arm_library;
    if (host.isAArch64()) return arm_library;
    if (host.isWindowsMSVCEnvironment()) return msvc_library;
    if (host.isOSWindows()) return mingw_library;
    return system_v_library;
}

/// Apple's <ctype.h> defines them as C++ functions, which read the locale's tables.
void use_plain_character_functions(llvm::Module& module) {
    for (const llvm::StringRef name : character_functions) {
        llvm::Function* apples = module.getFunction(("_Z" + llvm::Twine(name.size()) + name + "i").str());
        if (apples == nullptr) continue;
        apples->replaceAllUsesWith(module.getOrInsertFunction(name, apples->getFunctionType()).getCallee());
        apples->eraseFromParent();
    }
}

/// On arm64 a struct of floats is returned as itself, and the library's type for it is not the header's.
void convert_returned_struct(llvm::CallInst& call, llvm::Function& callee) {
    auto* expected = llvm::dyn_cast<llvm::StructType>(call.getType());
    auto* given = llvm::dyn_cast<llvm::StructType>(callee.getReturnType());
    if (expected == nullptr || given == nullptr || expected == given || !expected->isLayoutIdentical(given)) return;
    if (call.getFunctionType()->params() != callee.getFunctionType()->params()) return;
    llvm::IRBuilder<> builder(&call);
    llvm::Value* returned = builder.CreateCall(&callee, llvm::SmallVector<llvm::Value*>(call.args()));
    llvm::Value* converted = llvm::PoisonValue::get(expected);
    for (unsigned field = 0; field < expected->getNumElements(); ++field) {
        converted = builder.CreateInsertValue(converted, builder.CreateExtractValue(returned, field), field);
    }
    call.replaceAllUsesWith(converted);
    call.eraseFromParent();
}

void adopt_definitions(llvm::Module& linked, const llvm::StringSet<>& added) {
    for (llvm::GlobalObject& object : linked.global_objects()) {
        if (object.isDeclaration() || !added.contains(object.getName())) continue;
        object.setLinkage(llvm::GlobalValue::InternalLinkage);
        object.setComdat(nullptr);
        for (llvm::User* user : llvm::to_vector(object.users())) {
            auto* call = llvm::dyn_cast<llvm::CallInst>(user);
            if (call != nullptr && call->getCalledOperand() == &object)
                convert_returned_struct(*call, llvm::cast<llvm::Function>(object));
        }
    }
}

}  // namespace

bool is_maths_function(llvm::StringRef name) {
    return llvm::is_contained(maths_functions, name) ||
           (name.consume_back("f") && llvm::is_contained(maths_functions, name));
}

void define_library_functions(llvm::Module& module) {
    if (module.getTargetTriple().isOSDarwin()) use_plain_character_functions(module);
    const llvm::MemoryBufferRef bitcode(llvm::toStringRef(library_for(module.getTargetTriple())), "c_library");
    std::unique_ptr<llvm::Module> library = llvm::cantFail(llvm::getLazyBitcodeModule(bitcode, module.getContext()));
    const bool needed = llvm::any_of(module, [&](const llvm::Function& function) {
        const llvm::Function* ours = library->getFunction(function.getName());
        return function.isDeclaration() && ours != nullptr && !ours->isDeclaration();
    });
    if (!needed) return;

    // The user's options, not those of our own build, decide the target and the module's flags.
    llvm::cantFail(library->materializeMetadata());
    library->setTargetTriple(module.getTargetTriple());
    library->setDataLayout(module.getDataLayout());
    if (llvm::NamedMDNode* flags = library->getModuleFlagsMetadata()) flags->clearOperands();

    llvm::Linker::linkModules(module, std::move(library), llvm::Linker::LinkOnlyNeeded, adopt_definitions);
}

}  // namespace lanewise::compiler
