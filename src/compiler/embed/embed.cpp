#include "compiler/embed/embed.hpp"

#include "compiler/targets.hpp"
#include "message/message.hpp"

#include <llvm/IR/DebugInfo.h>

namespace lanewise::compiler {

// The constants below list these structs' fields in order.
static_assert(detail::abi_version == 3 && sizeof(detail::FaultSite) == 24 && sizeof(detail::KernelImage) == 72 &&
              sizeof(detail::KernelInfo) == 32 && sizeof(detail::HiddenArgument) == 24 &&
              sizeof(detail::PrintSite) == 24 && sizeof(detail::HiddenArguments) == 32);

Result<void> Embedder::embed(const Launch& launch, std::vector<TargetImage> images) {
    std::vector<llvm::Constant*> records;
    for (TargetImage& built : images) {
        const Image& image = built.image;
        const bool is_exact = (built.target.features & feature_bit(target::Feature::sm_90a)) != 0;
        llvm::Constant* code = built.refusal.empty() ? LW_TRY(code_of(launch, built)) : null();
        records.push_back(llvm::ConstantStruct::getAnon({
            code,
            built.refusal.empty() ? null() : string(built.refusal),
            sites_of(image),
            word(image.sites.size()),
            word(std::to_underlying(built.target.kind)),
            word(built.target.level),
            word(image.flags | (is_exact ? detail::image_exact_architecture : 0)),
            word(image.memory_bytes),
            word(image.threads_per_group),
            word(image.indices_per_group),
            word(image.ptx_version),
            hidden_of(image.hidden),
            word(image.cluster_size),
        }));
    }
    launch.request->replaceAllUsesWith(address_of(llvm::ConstantStruct::getAnon({
        word(detail::abi_version),
        word(records.size()),
        address_of_array(records),
        string(launch.name),
        string(launch.symbol),
    })));
    launch.request->eraseFromParent();
    if (launch.entry->use_empty()) launch.entry->eraseFromParent();
    return {};
}

Result<llvm::Constant*> Embedder::code_of(const Launch& launch, TargetImage& built) {
    if (built.target.kind == detail::ImageKind::ptx) return string(built.image.ptx);
    if (built.target.kind == detail::ImageKind::wgsl) return string(built.image.wgsl);

    const std::string name = text("{}.{}", launch.symbol, built.target.name);
    llvm::StripDebugInfo(*built.image.cpu);
    for (llvm::NamedMDNode& node : llvm::make_early_inc_range(built.image.cpu->named_metadata()))
        node.eraseFromParent();
    built.image.cpu->getNamedValue(name)->setLinkage(llvm::GlobalValue::ExternalLinkage);
    if (linker_.linkInModule(std::move(built.image.cpu))) {
        return failure(ErrorKind::invalid_argument, "cannot link the {} image of '{}'", built.target.name, launch.name);
    }
    llvm::GlobalValue* code = host_.getNamedValue(name);
    code->setLinkage(llvm::GlobalValue::InternalLinkage);
    // Its instructions may be ones that this processor lacks, so none may leak into a caller.
    if (auto* entry = llvm::dyn_cast<llvm::Function>(code)) entry->addFnAttr(llvm::Attribute::NoInline);
    return code;
}

llvm::Constant* Embedder::sites_of(const Image& image) {
    std::vector<llvm::Constant*> sites;
    sites.reserve(image.sites.size());
    for (const FaultSite& site : image.sites) {
        sites.push_back(llvm::ConstantStruct::getAnon(
            {string(site.location.file), string(site.what), word(site.location.line), word(site.location.column)}));
    }
    return address_of_array(sites);
}

llvm::Constant* Embedder::hidden_of(const HiddenArguments& hidden) {
    if (hidden.arguments.empty()) return null();
    llvm::IRBuilder<> builder(host_.getContext());
    std::vector<llvm::Constant*> arguments;
    for (const HiddenArgument& argument : hidden.arguments) {
        llvm::Constant* variable = null();
        if (!argument.variable.empty()) {
            variable = llvm::ConstantExpr::getGetElementPtr(builder.getInt8Ty(), host_.getNamedValue(argument.variable),
                                                            builder.getInt64(argument.offset));
        }
        arguments.push_back(llvm::ConstantStruct::getAnon(
            {variable, builder.getInt64(argument.bytes), word(std::to_underlying(argument.supply))}));
    }
    std::vector<llvm::Constant*> prints;
    prints.reserve(hidden.prints.size());
    for (const PrintSite& site : hidden.prints) {
        prints.push_back(llvm::ConstantStruct::getAnon(
            {string(site.format), string(site.kinds), word(std::to_underlying(site.style))}));
    }
    return address_of(
        llvm::ConstantStruct::getAnon({address_of_array(arguments), address_of_array(prints), word(arguments.size()),
                                       word(prints.size()), word(hidden.first_slot)}));
}

llvm::Constant* Embedder::string(llvm::StringRef contents) {
    llvm::Constant*& known = strings_[contents];
    if (known == nullptr) known = address_of(llvm::ConstantDataArray::getString(host_.getContext(), contents));
    return known;
}

llvm::Constant* Embedder::address_of(llvm::Constant* value) {
    auto* global = new llvm::GlobalVariable(host_, value->getType(), true, llvm::GlobalValue::PrivateLinkage, value,
                                            "lanewise.embedded");
    // The runtime knows a kernel and an image by their addresses, but no string.
    if (llvm::isa<llvm::ConstantDataArray>(value)) global->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
    return global;
}

llvm::Constant* Embedder::address_of_array(llvm::ArrayRef<llvm::Constant*> elements) {
    if (elements.empty()) return null();
    return address_of(
        llvm::ConstantArray::get(llvm::ArrayType::get(elements.front()->getType(), elements.size()), elements));
}

llvm::Constant* Embedder::word(std::size_t value) {
    return llvm::ConstantInt::get(llvm::Type::getInt32Ty(host_.getContext()), value);
}

llvm::Constant* Embedder::null() {
    return llvm::ConstantPointerNull::get(llvm::PointerType::getUnqual(host_.getContext()));
}

}  // namespace lanewise::compiler
