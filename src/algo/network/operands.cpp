#include "algo/network/operands.hpp"

#include "message/message.hpp"

namespace lanewise::algo::detail {

Result<void> check_like(std::string_view operation, const Operand& output, Operands inputs) {
    for (const Operand& input : inputs) {
        LW_TRY(check_same_shape(operation, input.shape(), output.shape()));
        LW_TRY(check_apart(operation, output.range(), {input.range()}, InPlace::allowed));
    }
    return {};
}

Result<void> check_outputs(std::string_view operation, Operands outputs, Operands inputs) {
    for (const Operand& output : outputs) {
        for (const Operand& input : inputs) LW_TRY(check_apart(operation, output.range(), {input.range()}));
        for (const Operand& earlier : std::span(outputs.begin(), &output)) {
            LW_TRY(check_apart(operation, output.range(), {earlier.range()}));
        }
    }
    return {};
}

Result<void> check_per_column(std::string_view operation, const Operand& array, Operands vectors) {
    const std::uint64_t columns = array.sizes[array.rank - 1];
    for (const Operand& vector : vectors) {
        if (vector.sizes[0] == 0 || vector.sizes[0] == columns) continue;
        return shape_mismatch(operation, array.shape(), vector.shape(),
                              text("{} must have {}, or be empty", vector.name, columns));
    }
    return {};
}

Result<void> check_no_gaps(std::string_view operation, Operands arrays) {
    for (const Operand& array : arrays) {
        if (!array.has_gaps) continue;
        return bad_argument(operation, text("{} is a block with gaps; copy it to a buffer of its own", array.name));
    }
    return {};
}

Result<void> check_result_extent(std::string_view operation, const Operand& input, const Operand& output,
                                 Extent<4> expected) {
    if (output.sizes == expected) return {};
    return shape_mismatch(
        operation, input.shape(), output.shape(),
        text("{} must be {}x{}x{}x{}", output.name, expected[0], expected[1], expected[2], expected[3]));
}

}  // namespace lanewise::algo::detail
