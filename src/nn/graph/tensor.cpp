#include "message/message.hpp"
#include "nn/graph/state.hpp"

#include <lanewise/nn/program.hpp>

namespace lanewise::nn {

using namespace detail;

Result<void> Array::check_type(Type wanted) const {
    if (type == wanted) return {};
    return failure(ErrorKind::invalid_argument, "an array of {} is {}, not {}", text_of(shape), name_of(type),
                   name_of(wanted));
}

Result<std::vector<float>> Array::read() const {
    const auto widened = [&]<class T>(T /*kind*/) -> Result<std::vector<float>> {
        const std::vector<T> values = LW_TRY(LW_TRY(as<T>()).read());
        return std::vector<float>(values.begin(), values.end());
    };
    switch (type) {
        case Type::bf16: return widened(bfloat16{});
        case Type::u32: return widened(std::uint32_t{});
        case Type::u8: return widened(std::uint8_t{});
        default: return LW_TRY(as()).read();
    }
}

Result<void> Tensor::status() const {
    if (error_) return std::unexpected(*error_);
    if (!graph_) return failure(ErrorKind::invalid_argument, "a tensor is empty");
    return {};
}

Shape Tensor::shape() const { return graph_ ? graph_->values[id_].array.shape : Shape{}; }

Type Tensor::type() const { return graph_ ? graph_->values[id_].array.type : Type::f32; }

Result<Graph> Tensor::graph() const {
    LW_TRY(status());
    return Access::graph(graph_);
}

Result<Array> Tensor::array() const {
    LW_TRY(status());
    const Value& value = graph_->values[id_];
    if (value.role == Role::input || value.role == Role::parameter) return value.array;
    return failure(ErrorKind::invalid_argument, "a tensor of {} is neither an input nor a parameter", text_of(shape()));
}

Result<void> Tensor::write_bytes(Type type, std::span<const std::byte> bytes) const {
    const Array own = LW_TRY(array());
    if (type == own.type && bytes.size() == own.bytes.size()) return graph_->stream().write(own.bytes, bytes);
    return failure(ErrorKind::invalid_argument, "write: the tensor is {} of {}, and the values are {} of {}",
                   text_of(own.shape), name_of(own.type), bytes.size() / bytes_of(type), name_of(type));
}

Result<std::vector<float>> Tensor::read() const {
    const Program program = LW_TRY(Program::compile({*this}));
    LW_TRY(program.run());
    return program.outputs().front().read();
}

}  // namespace lanewise::nn
