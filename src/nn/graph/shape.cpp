#include "nn/graph/shape.hpp"

#include "message/message.hpp"

#include <algorithm>

namespace lanewise::nn::detail {

std::uint32_t count_of(const Shape& shape) {
    std::int64_t count = 1;
    for (const std::int64_t size : shape) count *= size;
    return static_cast<std::uint32_t>(count);
}

Result<void> check_shape(std::string_view operation, const Shape& shape) {
    double count = 1;
    for (const std::int64_t size : shape) count *= size > 0 ? static_cast<double>(size) : 0x1p32;
    if (shape.size() <= max_rank && count <= UINT32_MAX) return {};
    return failure(ErrorKind::invalid_argument,
                   "{}: a shape is {}, but may have up to {} dimensions, each at least 1, and fewer than 2^32 elements",
                   operation, text_of(shape), max_rank);
}

std::string text_of(const Shape& shape) {
    std::string sizes;
    for (const std::int64_t size : shape) sizes += text("{}{}", sizes.empty() ? "" : ", ", size);
    return text("[{}]", sizes);
}

std::string_view name_of(Type type) {
    constexpr std::string_view names[] = {"f32", "bf16", "u32", "u8"};
    return names[std::to_underlying(type)];
}

std::unexpected<Error> mismatch(std::string_view operation, std::string_view first_name, const Shape& first,
                                std::string_view second_name, const Shape& second, std::string_view rule) {
    return failure(ErrorKind::invalid_argument, "{}: {} is {} and {} is {}, but {}", operation, first_name,
                   text_of(first), second_name, text_of(second), rule);
}

Result<std::size_t> axis_of(std::string_view operation, const Shape& shape, int axis) {
    const auto rank = static_cast<int>(shape.size());
    if (axis >= -rank && axis < rank) return axis < 0 ? axis + rank : axis;
    return failure(ErrorKind::invalid_argument, "{}: x is {}, which has no axis {}", operation, text_of(shape), axis);
}

Result<Shape> joint_shape(std::string_view operation, const Shape& a, const Shape& b) {
    Shape joint = a.size() < b.size() ? b : a;
    for (std::size_t back = 1; back <= std::min(a.size(), b.size()); ++back) {
        const std::int64_t left = a[a.size() - back];
        const std::int64_t right = b[b.size() - back];
        if (left != right && left != 1 && right != 1)
            return mismatch(operation, "a", a, "b", b, "they do not broadcast");
        joint[joint.size() - back] = std::max(left, right);
    }
    return joint;
}

Reading reading_of(const Shape& from, const Shape& to) {
    Reading reading;
    std::uint32_t stride = 1;
    for (std::size_t back = 1; back <= from.size(); ++back) {
        const auto size = static_cast<std::uint32_t>(from[from.size() - back]);
        reading.strides[to.size() - back] = size == 1 ? 0 : stride;
        stride *= size;
    }
    return reading;
}

bool is_plain(const Reading& reading, const Shape& shape) {
    const Reading plain = reading_of(shape, shape);
    for (std::size_t i = 0; i < shape.size(); ++i) {
        if (shape[i] > 1 && reading.strides[i] != plain.strides[i]) return false;
    }
    return reading.offset == 0;
}

}  // namespace lanewise::nn::detail
