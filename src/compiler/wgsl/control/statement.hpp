#pragma once
// A kernel's control flow as WGSL has it: nested `if` and `loop`, with variables in place of phis.

#include <llvm/IR/Argument.h>
#include <llvm/IR/BasicBlock.h>

#include <cstdint>
#include <deque>
#include <vector>

namespace lanewise::compiler::wgsl {

struct Assignment {
    const llvm::Value* variable;  ///< A phi or a flag.
    const llvm::Value* value;
};

struct Statement;
using Statements = std::vector<Statement>;

struct Statement {
    enum class Kind : std::uint8_t {
        code,    ///< The instructions of `block`, less its phis and its terminator.
        assign,  ///< All of `assignments` at once: each reads the values from before any of them.
        branch,  ///< `body` if `condition` differs from `negated`, and else `otherwise`.
        loop,    ///< `body`, again and again.
        leave,   ///< Ends the innermost loop.
    };

    Kind kind;
    const llvm::BasicBlock* block = nullptr;
    std::vector<Assignment> assignments;
    const llvm::Value* condition = nullptr;
    bool negated = false;
    /// The condition is the same in all of a group's threads, but WGSL cannot tell: it goes through workgroup memory.
    bool broadcast = false;
    Statements body;
    Statements otherwise;
};

/// Each block of the function is in exactly one statement.
struct Structure {
    Statements statements;
    std::deque<llvm::Argument> flags;  ///< Variables of type i1 that say where a thread is going. Of no function.
};

}  // namespace lanewise::compiler::wgsl
