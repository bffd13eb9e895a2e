#include "runtime/cuda/raw/signature.hpp"

#include "message/message.hpp"

namespace lanewise::cuda {
namespace {

using detail::CudaArgument;
using detail::CudaKind;

bool accepts(const Parameter& parameter, const CudaArgument& argument) {
    if (parameter.bytes != argument.bytes) return false;
    if (parameter.kind == argument.kind || parameter.kind == CudaKind::bytes) return true;
    // A struct may wrap one number, as `half` does, and an integer parameter may be an address.
    if (argument.kind == CudaKind::bytes) return parameter.kind != CudaKind::pointer;
    return argument.kind == CudaKind::pointer && parameter.kind == CudaKind::integer;
}

std::string describe_value(CudaKind kind, std::size_t bytes) {
    switch (kind) {
        case CudaKind::pointer: return "a buffer";
        case CudaKind::integer: return text("an integer of {} bits", 8 * bytes);
        case CudaKind::floating:
            return bytes == 4 ? "a float" : bytes == 8 ? "a double" : text("a float of {} bits", 8 * bytes);
        default: return text("a value of {} bytes", bytes);
    }
}

std::string describe_argument(const CudaArgument& argument) {
    const bool is_null = argument.kind == CudaKind::pointer && argument.value != nullptr;
    return is_null ? "nullptr" : describe_value(argument.kind, argument.bytes);
}

std::string describe_parameter(const Parameter& parameter) {
    const bool may_be_address =
        parameter.bytes == 8 && parameter.kind != CudaKind::pointer && parameter.kind != CudaKind::floating;
    return (may_be_address ? "a buffer or " : "") + describe_value(parameter.kind, parameter.bytes);
}

/// "(.u64, .u32)", or "(8 bytes, 4 bytes)" for a cubin.
std::string signature_of(const Entry& entry) {
    std::string list;
    for (const Parameter& parameter : entry.parameters) {
        if (!list.empty()) list += ", ";
        list += parameter.type.empty() ? text("{} bytes", parameter.bytes) : parameter.type;
    }
    return text("({})", list);
}

}  // namespace

Result<void> check_arguments(const Entry& entry, std::string_view name, std::span<const CudaArgument> arguments) {
    const std::size_t count = entry.parameters.size();
    if (arguments.size() != count) {
        return failure(ErrorKind::invalid_argument,
                       "launch: kernel {} takes {} argument{}, not {}; its signature is {}", name, count,
                       count == 1 ? "" : "s", arguments.size(), signature_of(entry));
    }
    for (std::size_t position = 0; position < count; ++position) {
        if (accepts(entry.parameters[position], arguments[position])) continue;
        return failure(ErrorKind::invalid_argument,
                       "launch: argument {} of kernel {} is {}, but must be {}; its signature is {}", position + 1,
                       name, describe_argument(arguments[position]), describe_parameter(entry.parameters[position]),
                       signature_of(entry));
    }
    return {};
}

}  // namespace lanewise::cuda
