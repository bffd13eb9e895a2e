#pragma once
// The device operations of <lanewise/detail/placeholders.hpp>, as they appear in IR.

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace lanewise::compiler {

/// Each stands for the function of the same name after `lanewise_`.
enum class Placeholder : std::uint8_t {
    view,
    shared,
    checked,
    require,
    global_id,
    local_id,
    group_id,
    group_count,
    subgroup_size,
    barrier,
    subgroup_barrier,
    shuffle,
    ballot,
    target_has,
    target_only,
    launch_bounds,
    cluster_size,
    wait_for_previous_launch,
    allow_next_launch,
    inline_ptx,
    shared_address,
    dot4_i8,
    dot4_u8,
    dynamic_shared,
    dynamic_shared_bytes,
    global,
    atomic_scope,
    meet_groups,
    print,
    printf,  ///< No header has it: it takes the place of the C library's function.
    clock_cycles,
    clock_nanoseconds,
    report,
};

/// The placeholder that `value` is, as a function, or that it calls.
std::optional<Placeholder> placeholder_of(const llvm::Value& value);

/// Whether `value` calls a placeholder that the threads of a group, or of a subgroup, must reach together.
bool is_collective(const llvm::Value& value);

/// The calls of `placeholder`, in the order of the function's blocks.
std::vector<llvm::CallInst*> calls_to(llvm::Function& function, Placeholder placeholder);
std::vector<llvm::CallInst*> calls_to(llvm::Module& module, Placeholder placeholder);

/// The module's declaration of `placeholder`, added if need be, with the attributes that tell LLVM what it may do
/// with a call. Any body is dropped.
llvm::Function* declare(llvm::Module& module, Placeholder placeholder);

}  // namespace lanewise::compiler
