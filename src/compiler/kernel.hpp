#pragma once
// What passes between the compiler's front half and its back ends.

#include "compiler/hidden_arguments.hpp"

#include <lanewise/detail/abi.hpp>
#include <lanewise/detail/cuda_kind.hpp>
#include <lanewise/result.hpp>
#include <lanewise/target.hpp>

#include <llvm/IR/Function.h>
#include <llvm/IR/Module.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::compiler {

struct Target {
    std::string_view name;  ///< "sm_75", "sm_80", "sm_90", "sm_90a", "cpu", "avx2", "avx512" or "wgsl".
    detail::ImageKind kind;
    std::uint32_t level;     ///< As in detail::KernelImage.
    std::uint32_t features;  ///< Bit `1 << Feature` for each target::Feature that it has.
};

struct FaultSite {
    SourceLocation location;
    std::string what;
};

/// The section that marks a global as an array in shared memory. Such a global is a declaration.
inline constexpr std::string_view shared_section = "lanewise.shared";
/// The name of the one such array, of length 0 in the IR, whose size the launch gives.
inline constexpr std::string_view dynamic_shared_name = "lanewise.dynamic_shared";
/// `void (i32 site)`: the thread's fault, or 0. Of a thread's faults the highest site is kept, so sites are
/// numbered against program order. Called at most once, just before the entry returns.
inline constexpr std::string_view report_placeholder = "lanewise_report";

/// Marks the entry of an exported kernel, whose host may give it pointers to the device's memory anywhere.
inline constexpr std::string_view exported_attribute = "lanewise.exported";

/// How hosts other than Lanewise know a kernel.
struct ExportedKernel {
    std::string name;
    std::vector<detail::ExportedParameter> parameters;
};

/// One kernel, verified and flattened for one target, still with the host's triple and data layout.
///
/// `entry` is `void (ptr arguments)`, what one thread runs. It is the module's only function with a body, and has one
/// `ret`. It calls only LLVM intrinsics, the C library's maths (see lower/maths.hpp), inline PTX as inline assembly,
/// `lanewise_report`, and these placeholders: view, global_id, local_id, group_id, group_count, barrier,
/// subgroup_barrier, shuffle, ballot, wait_for_previous_launch, allow_next_launch, shared_address, dot4_i8, dot4_u8,
/// meet_groups and the two clocks. For WGSL it also calls subgroup_size. For atomics see lower/atomic_scopes.hpp.
/// Bounds checks are plain branches. Globals are constants and shared arrays. Every alloca is static.
struct Kernel {
    std::unique_ptr<llvm::Module> module;
    llvm::Function* entry = nullptr;  ///< Its name is unique in the host file, and legal in PTX.
    std::uint32_t argument_bytes = 0;
    std::uint32_t argument_alignment = 0;
    std::uint32_t group_size = 0;              ///< 0 for a launch over indices.
    std::uint32_t resident_groups = 0;         ///< From launch_bounds; 0 where it has none.
    std::vector<FaultSite> sites;              ///< Site `n` is at `n - 1`.
    const ExportedKernel* exported = nullptr;  ///< For PTX alone.
    HiddenArguments hidden;                    ///< `argument_bytes` covers them.
    std::uint32_t flags = 0;                   ///< Those of its images that do not depend on the back end.
    std::uint32_t cluster_size = 0;            ///< In groups; 0 where it declares none.
};

/// A back end's result. The numbers are those of detail::KernelImage.
struct Image {
    std::string ptx;
    std::string wgsl;
    /// Defines a detail::CpuEntry under the entry's name followed by "." and the target's name. It is linked into the
    /// host module, and optimised with it.
    std::unique_ptr<llvm::Module> cpu;
    std::unique_ptr<llvm::Module> exported;  ///< In place of `ptx`, for `join_exported_ptx`.
    std::vector<FaultSite> sites;
    std::uint32_t flags = 0;
    std::uint32_t memory_bytes = 0;
    std::uint32_t threads_per_group = 0;
    std::uint32_t indices_per_group = 0;
    std::uint32_t ptx_version = 0;
    std::uint32_t cluster_size = 0;
    HiddenArguments hidden;  ///< The kernel's, which no back end need set.
};

// An error of kind `unsupported` from a back end means that the kernel cannot exist on that target.

Result<Image> emit_ptx(Kernel kernel, const Target& target, const std::string& libdevice_path);
/// One module of the images of exported kernels, of which there is at least one.
Result<std::string> join_exported_ptx(std::vector<Image> images, const Target& target);
Result<Image> emit_cpu(Kernel kernel, const Target& target);
Result<Image> emit_wgsl(Kernel kernel);

}  // namespace lanewise::compiler
