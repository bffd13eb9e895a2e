#include <lanewise/detail/algo/parallel/operands.hpp>

#include "message/message.hpp"
#include "runtime/allocation.hpp"

namespace lanewise::algo::detail::parallel {
namespace {

NamedShape shape_of(const Operand& operand) { return {operand.name, {&operand.size, 1}}; }
NamedRegion place_of(const Operand& operand) { return {operand.name, operand.region}; }

}  // namespace

bool share_bytes(Region a, Region b) { return overlap(a, b); }

Result<void> check_same_size(std::string_view operation, const Operand& first, const Operand& second) {
    return check_same_shape(operation, shape_of(first), shape_of(second));
}

Result<void> check_matching(std::string_view operation, const Operand& out, std::initializer_list<Operand> inputs,
                            InPlace in_place) {
    for (const Operand& in : inputs) {
        LW_TRY(check_same_size(operation, in, out));
        LW_TRY(check_apart(operation, place_of(out), {place_of(in)}, in_place));
    }
    return {};
}

Result<void> check_separate(std::string_view operation, const Operand& out, std::initializer_list<Operand> others) {
    for (const Operand& other : others) LW_TRY(check_apart(operation, place_of(out), {place_of(other)}));
    return {};
}

Result<void> check_result(std::string_view operation, const Operand& result, std::initializer_list<Operand> others) {
    if (result.size == 1) return check_separate(operation, result, others);
    return bad_argument(operation,
                        text("{} has {} elements, but it must have 1; pass a slice", result.name, result.size));
}

Result<void> check_room(std::string_view operation, const Operand& out, const Operand& in) {
    if (out.size >= in.size) return {};
    return shape_mismatch(operation, shape_of(in), shape_of(out), text("{} must have room for all of them", out.name));
}

Result<void> check_limit(std::string_view operation, const Operand& operand, std::uint64_t most) {
    if (operand.size <= most) return {};
    return failure(ErrorKind::unsupported, "{}: {} has {} elements, and the limit is {}", operation, operand.name,
                   operand.size, most);
}

}  // namespace lanewise::algo::detail::parallel
