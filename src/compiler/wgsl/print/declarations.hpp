#pragma once
// What a kernel's body needs round it: its arrays, its helper functions, and the manifest for the runtime.

#include "compiler/wgsl/print/expression.hpp"
#include "compiler/wgsl/word_calls.hpp"
#include "compiler/wgsl/words.hpp"
#include "wgsl_interface/manifest.hpp"

#include <map>

namespace lanewise::compiler::wgsl {

enum class Helper : std::uint8_t {
    at_run_time,
    is_nan,
    signed_remainder,
    broadcast,
    shuffle,
    shuffle_up,
    shuffle_down,
    shuffle_xor,
    ballot,
};

class Declarations {
public:
    Declarations(const Kernel& kernel, const std::vector<Root>& roots);

    /// A load's or an atomic's value, or a store as a statement without its semicolon.
    Expression access(const WordCall& access, llvm::ArrayRef<Expression> operands);
    /// Calls a helper, which is then declared.
    Expression use(Helper helper, llvm::ArrayRef<Expression> arguments);
    Expression subgroup_size();
    Expression report(const Expression& site);

    // For when the body has been printed.

    /// Everything up to the first statement of the body.
    [[nodiscard]] std::string preamble(std::uint32_t threads) const;
    [[nodiscard]] std::uint32_t workgroup_bytes() const;

private:
    enum class Element : std::uint8_t { word, quad, atomic };
    struct Array {
        std::string name;
        Element element = Element::word;
        std::uint32_t words = 0;  ///< Whole elements, and at least one.
    };

    Expression access_array(const Array& array, const WordCall& access, llvm::ArrayRef<Expression> operands);
    [[nodiscard]] std::string declare(std::uint32_t root) const;

    const std::vector<Root>& roots_;
    std::map<std::uint32_t, Array> arrays_;         ///< By root: those in use, but for views and the arguments.
    std::map<std::string, std::string> functions_;  ///< The text of each, by name.
    wgsl_interface::Manifest manifest_;
    bool broadcasts_ = false;
};

}  // namespace lanewise::compiler::wgsl
