#include "compiler/verify/calls.hpp"

#include "compiler/extract/device_code.hpp"
#include "compiler/lower/maths.hpp"
#include "compiler/placeholder.hpp"
#include "compiler/simplify/flatten.hpp"
#include "compiler/symbols.hpp"
#include "message/message.hpp"

#include <llvm/Analysis/InlineCost.h>
#include <llvm/IR/InstIterator.h>

namespace lanewise::compiler {

namespace {

bool starts_with_any(llvm::StringRef name, std::initializer_list<llvm::StringRef> prefixes) {
    return llvm::any_of(prefixes, [&](llvm::StringRef prefix) { return name.starts_with(prefix); });
}

bool allocates(llvm::StringRef name) {
    return starts_with_any(name, {"operator new", "operator delete"}) ||
           llvm::is_contained({"malloc", "calloc", "realloc", "free", "aligned_alloc", "posix_memalign",
                               "_aligned_malloc", "_aligned_free"},
                              name);
}

bool prints(llvm::StringRef name) {
    // For Emscripten, LLVM picks a smaller `fprintf` by the arguments' types.
    return llvm::is_contained({"fprintf", "vprintf", "fputs", "fputc", "fwrite", "fflush", "__fprintf_chk",
                               "__mingw_fprintf", "fiprintf", "__small_fprintf"},
                              name) ||
           starts_with_any(name, {"std::ostream::", "std::basic_ostream<"});
}

Diagnostic bodiless_error(const llvm::CallBase& call, llvm::StringRef name) {
    if (name == catch_marker) {
        return error_at(call, "this kernel catches exceptions",
                        "on a device a throw is a fault that the host gets from its next wait; return a "
                        "std::optional or std::expected instead");
    }
    if (name == host_assembly_marker) {
        return error_at(call, "this kernel holds assembly for the host's processor",
                        "write it in C++, or with lanewise::ptx");
    }
    if (allocates(name)) {
        return error_at(call, "this kernel allocates or frees memory, and a device has no heap",
                        "use a std::array, group.shared, or a buffer passed as an argument");
    }
    if (prints(name)) {
        return error_at(call, "this kernel prints to a file or a C++ stream, and a device has neither",
                        "use lanewise::print or printf");
    }
    if (name == "__dynamic_cast" || name == "__RTDynamicCast") {
        return error_at(call, "this kernel uses dynamic_cast", "use a virtual function or a std::variant");
    }
    return error_at(call, text("this kernel calls '{}', which has no body in this file", name.str()),
                    "define it in this file or in a header, or call it on the host and pass the result as an argument");
}

/// Says why flattening left a call to a function that has a body.
Diagnostic not_inlined_error(const llvm::CallBase& call, llvm::Function& callee) {
    const std::string name = source_name(callee);
    if (calls_itself(callee)) {
        const char* held = !calls_to(callee, Placeholder::shared).empty() ? "a shared array"
                           : llvm::any_of(llvm::instructions(callee), is_collective)
                               ? "a barrier or a subgroup operation"
                               : "a call through a host pointer";
        return error_at(call, text("'{}' is recursive and holds {}", name, held), "write the recursion as a loop");
    }
    if (const llvm::InlineResult viable = llvm::isInlineViable(callee); !viable.isSuccess()) {
        return error_at(call, text("'{}' cannot run on a device: {}", name, viable.getFailureReason()),
                        "C's variable arguments, computed goto and setjmp are for host code");
    }
    return error_at(call,
                    text("with '{}' inlined, this kernel has over {} instructions", name, max_kernel_instructions),
                    "call large functions from fewer places, in loops, or split the kernel");
}

bool is_for_host_only(llvm::Intrinsic::ID intrinsic) {
    namespace id = llvm::Intrinsic;
    return llvm::is_contained({id::returnaddress, id::frameaddress, id::readcyclecounter, id::readsteadycounter,
                               id::thread_pointer, id::get_rounding, id::set_rounding, id::coro_begin},
                              intrinsic);
}

}  // namespace

std::optional<Diagnostic> check_call(llvm::CallBase& call) {
    if (call.isInlineAsm() || placeholder_of(call)) return std::nullopt;
    llvm::Function* callee = call.getCalledFunction();
    if (callee == nullptr) {
        return error_at(call, "this kernel calls a function through a pointer that comes from the host",
                        "pass a lambda, or an index into a constexpr table of functions");
    }
    if (!callee->isDeclaration()) return not_inlined_error(call, *callee);
    if (is_for_host_only(callee->getIntrinsicID())) {
        return error_at(call, text("this kernel uses '{}', which only the host has", callee->getName().str()),
                        callee->getName().ends_with("counter") ? "use lanewise::clock_cycles" : "");
    }
    if (callee->isIntrinsic() || is_maths_function(callee->getName())) return std::nullopt;
    return bodiless_error(call, source_name(*callee));
}

}  // namespace lanewise::compiler
