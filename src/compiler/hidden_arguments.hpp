#pragma once
// What a kernel needs beyond its launch's arguments. The runtime puts each such thing in a slot after them,
// so to a back end a device global or the print log is one more view.

#include <lanewise/detail/abi.hpp>

#include <llvm/IR/IRBuilder.h>

#include <cstdint>
#include <string>
#include <vector>

namespace lanewise::compiler {

/// As detail::HiddenArgument.
struct HiddenArgument {
    detail::Supply supply;
    std::string variable;     ///< The host's global that holds the Global or the Constant,
    std::int64_t offset = 0;  ///< where in it that starts,
    std::uint64_t bytes = 0;  ///< and its size.
    bool operator==(const HiddenArgument&) const = default;
};

/// As detail::PrintSite.
struct PrintSite {
    std::string format;
    std::string kinds;
    detail::PrintStyle style;
    bool operator==(const PrintSite&) const = default;
};

/// The attribute of a call of `lanewise_view` for a Constant, which no argument of the launch can write to.
inline constexpr llvm::StringLiteral constant_view = "lanewise.constant";

/// As detail::HiddenArguments.
struct HiddenArguments {
    std::uint32_t first_slot = 0;
    std::vector<HiddenArgument> arguments;
    std::vector<PrintSite> prints;  ///< Site `n` is at `n - 1`.

    /// The size of the argument block with these in it.
    [[nodiscard]] std::uint32_t end() const { return first_slot + arguments.size() * sizeof(detail::ViewSlot); }

    /// The address of the argument's ViewSlot, which is added if it is new. `builder` is in the kernel's entry.
    llvm::Value* slot(llvm::IRBuilderBase& builder, const HiddenArgument& argument);
    /// The first element of the view in that slot.
    llvm::Value* view(llvm::IRBuilderBase& builder, const HiddenArgument& argument);
};

}  // namespace lanewise::compiler
