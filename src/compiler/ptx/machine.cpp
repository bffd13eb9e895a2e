#include "compiler/ptx/machine.hpp"

#include "compiler/ptx/architectures.hpp"
#include "message/message.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>

namespace lanewise::compiler::ptx {

namespace {

constexpr const char* triple = "nvptx64-nvidia-cuda";
constexpr std::uint32_t newest_version_in_llvm = 88;

const llvm::Target& initialise() {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    // Addresses in shared and local memory then take one register, as with nvcc. LLVM offers this only as an option.
    llvm::cl::getRegisteredOptions().lookup("nvptx-short-ptr")->addOccurrence(0, "nvptx-short-ptr", "true");
    std::string problem;
    const llvm::Target* target = llvm::TargetRegistry::lookupTarget(llvm::Triple(triple), problem);
    if (target == nullptr) llvm::report_fatal_error(llvm::StringRef(problem));
    return *target;
}

}  // namespace

std::unique_ptr<llvm::TargetMachine> create_machine(const Target& target, std::uint32_t version) {
    static const llvm::Target& back_end = initialise();
    llvm::TargetOptions options;
    options.AllowFPOpFusion = llvm::FPOpFusion::Fast;  // As nvcc does by default.
    const std::string_view stand_in = architecture_of(target).stand_in;
    return std::unique_ptr<llvm::TargetMachine>(
        back_end.createTargetMachine(llvm::Triple(triple), stand_in.empty() ? target.name : stand_in,
                                     text("+ptx{}", std::min(version, newest_version_in_llvm)), options, std::nullopt,
                                     std::nullopt, llvm::CodeGenOptLevel::Aggressive));
}

void retarget(llvm::Module& module, const llvm::TargetMachine& machine) {
    module.setTargetTriple(machine.getTargetTriple());
    module.setDataLayout(machine.createDataLayout());
    module.setModuleInlineAsm("");
    for (llvm::Function& function : module) {
        for (const char* option : {"target-cpu", "target-features", "tune-cpu"}) function.removeFnAttr(option);
    }
}

std::string print_ptx(llvm::Module& module, llvm::TargetMachine& machine) {
    llvm::SmallString<0> ptx;
    llvm::raw_svector_ostream stream(ptx);
    llvm::legacy::PassManager passes;
    passes.add(new llvm::TargetLibraryInfoWrapperPass(machine.getTargetTriple()));
    if (machine.addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile)) {
        llvm::report_fatal_error("this LLVM cannot write PTX");
    }
    passes.run(module);
    return ptx.str().str();
}

std::string declare_target(std::string ptx, const Target& target, std::uint32_t version) {
    const auto declare = [&](std::string_view directive, std::string_view value) {
        const std::size_t start = ptx.find(directive) + directive.size();
        ptx.replace(start, ptx.find_first_of(",\n", start) - start, value);
    };
    declare("\n.version ", text("{}.{}", version / 10, version % 10));
    declare("\n.target ", target.name);
    return ptx;
}

}  // namespace lanewise::compiler::ptx
