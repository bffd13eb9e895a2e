#pragma once
// Appends to the stream's print log, whose layout detail::LogHeader gives. The host formats what it finds there.

#include "compiler/hidden_arguments.hpp"

#include <lanewise/detail/print_format.hpp>

#include <vector>

namespace lanewise::compiler {

struct Line {
    /// As detail::PrintValue. `bits` is an i64 for the wide kinds, and otherwise an i32.
    struct Value {
        llvm::Value* bits;
        llvm::Value* text;
    };

    PrintSite site;
    std::vector<Value> values;
};

/// Adds code before `call` that appends `line`, or counts it as dropped.
void append_to_log(llvm::Instruction& call, const Line& line, HiddenArguments& hidden);

}  // namespace lanewise::compiler
