#pragma once
// PTX or a cubin from outside, and what it says of its entries. Reading one needs no driver.

#include <lanewise/cuda.hpp>
#include <lanewise/result.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::cuda {

inline constexpr std::size_t most_code_bytes = 1 << 30;

struct Parameter {
    /// A 64-bit `integer` may well be an address: nvcc declares its pointers so.
    detail::CudaKind kind = detail::CudaKind::bytes;
    std::uint32_t bytes = 0;
    std::uint32_t pointee_alignment = 1;
    std::string type;  ///< As PTX declares it: ".u32", ".b8[16]". Empty in a cubin.
};

struct Entry {
    std::string symbol;
    std::vector<Parameter> parameters;
    std::optional<Dim3> required_block;
    std::string refusal;  ///< Why it cannot be launched, if it cannot. The module's other entries still can.
};

struct Code {
    std::string image;              ///< What to give the driver.
    std::uint32_t ptx_version = 0;  ///< Times ten; 0 for a cubin.
    std::string architecture;       ///< "sm_90a".
    std::vector<Entry> entries;
};

/// Tells PTX from a cubin by the bytes. Errors begin with `name`.
Result<Code> read_code(std::string_view bytes, const std::string& name);
/// Checks no more than the entries' signatures need; the driver checks the rest.
Result<Code> read_ptx(std::string_view bytes, const std::string& name);
/// Also checks that the file is whole, since the driver is not told its length.
Result<Code> read_cubin(std::string_view bytes, const std::string& name);

/// See Module::function.
Result<const Entry*> find_entry(const Code& code, std::string_view name, const std::string& module_name);
/// Its C++ name without the parameters, or else its symbol.
std::string readable_name(const Entry& entry);

}  // namespace lanewise::cuda
