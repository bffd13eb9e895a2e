#include "compiler/targets.hpp"

#include "message/message.hpp"

#include <llvm/ADT/StringExtras.h>

#include <array>

namespace lanewise::compiler {

namespace {

using detail::CpuLevel;
using detail::ImageKind;
using target::Feature;

constexpr std::uint32_t turing = feature_bit(Feature::ptx);
constexpr std::uint32_t ampere = turing | feature_bit(Feature::sm_80);
constexpr std::uint32_t hopper = ampere | feature_bit(Feature::sm_90);
constexpr std::uint32_t baseline = feature_bit(Feature::cpu);
constexpr std::uint32_t avx2 = baseline | feature_bit(Feature::avx2);

constexpr auto all_targets = std::to_array<Target>({
    {"sm_75", ImageKind::ptx, 75, turing},
    {"sm_80", ImageKind::ptx, 80, ampere},
    {"sm_90", ImageKind::ptx, 90, hopper},
    {"sm_90a", ImageKind::ptx, 90, hopper | feature_bit(Feature::sm_90a)},
    {"cpu", ImageKind::cpu, std::to_underlying(CpuLevel::baseline), baseline},
    {"avx2", ImageKind::cpu, std::to_underlying(CpuLevel::avx2), avx2},
    {"avx512", ImageKind::cpu, std::to_underlying(CpuLevel::avx512), avx2 | feature_bit(Feature::avx512)},
    {"wgsl", ImageKind::wgsl, 0, feature_bit(Feature::wgsl)},
    {"check", ImageKind::check, std::to_underlying(CpuLevel::baseline), baseline | feature_bit(Feature::check)},
});

/// In the order of target::Feature.
constexpr std::array feature_names{"cpu", "ptx", "sm_80", "sm_90", "sm_90a", "avx2", "avx512", "wgsl", "check"};

bool is_default(const Target& target, const llvm::Triple& host) {
    if (target.kind == ImageKind::ptx) return !host.isWasm() && !host.isOSDarwin() && !host.isAndroid();
    if (target.kind == ImageKind::cpu) return !host.isWasm();
    return target.kind == ImageKind::wgsl;
}

}  // namespace

Result<void> check_host(const llvm::Triple& host) {
    if (host.isArch64Bit() && !host.isX32()) return {};
    return failure(ErrorKind::unsupported, "kernels need a host with 64-bit pointers, and {} is not one{}", host.str(),
                   host.isWasm() ? "; compile for wasm64, and link with -sMEMORY64=2 to get 32-bit WebAssembly" : "");
}

Result<std::vector<Target>> select_targets(llvm::StringRef names, const llvm::Triple& host) {
    llvm::SmallVector<llvm::StringRef> wanted;
    names.split(wanted, ',', -1, false);
    const bool wants_default = wanted.empty() || llvm::is_contained(wanted, "default");
    llvm::erase(wanted, "default");
    const auto known = llvm::map_range(all_targets, [](const Target& target) { return llvm::StringRef(target.name); });
    for (const llvm::StringRef name : wanted) {
        if (llvm::is_contained(known, name)) continue;
        return failure(ErrorKind::invalid_argument, "there is no target '{}'; the targets are {} and default",
                       name.str(), llvm::join(known, ", "));
    }
    std::vector<Target> targets;
    for (const Target& target : all_targets) {
        const bool fits = (target.features & feature_bit(Feature::avx2)) == 0 || host.getArch() == llvm::Triple::x86_64;
        const bool named =
            (wants_default && is_default(target, host)) || llvm::is_contained(wanted, llvm::StringRef(target.name));
        if (fits && named) targets.push_back(target);
    }
    return targets;
}

std::string describe_features(std::uint32_t features) {
    llvm::SmallVector<llvm::StringRef> names;
    for (std::size_t bit = 0; bit < feature_names.size(); ++bit) {
        if ((features >> bit & 1U) != 0) names.push_back(feature_names[bit]);
    }
    return llvm::join(names, " or ");
}

}  // namespace lanewise::compiler
