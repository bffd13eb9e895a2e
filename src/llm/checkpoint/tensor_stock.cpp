#include "llm/checkpoint/tensor_stock.hpp"

#include "formats/json_text.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise::llm {
namespace {

std::span<const std::uint64_t> without_leading_ones(std::span<const std::uint64_t> shape) {
    while (shape.size() > 1 && shape.front() == 1) shape = shape.subspan(1);
    return shape;
}

}  // namespace

Result<TensorStock> TensorStock::create(std::span<const formats::StoredTensor> tensors, const TensorNames& names,
                                        std::string_view file) {
    TensorStock stock;
    stock.names_ = &names;
    stock.file_ = file;
    for (const formats::StoredTensor& tensor : tensors) {
        const std::string_view name = names.without_prefixes(tensor.name);
        if (!stock.left_.emplace(name, &tensor).second) {
            return failure(ErrorKind::bad_data, "{}: tensor '{}' is there both with and without the prefix '{}'", file,
                           formats::printable(name), names.optional_prefixes[0]);
        }
    }
    return stock;
}

Result<Tensor> TensorStock::take(std::string_view name, std::uint32_t rows, std::uint32_t columns) {
    return take_stack(name, 1, rows, columns);
}

Result<Tensor> TensorStock::take_stack(std::string_view name, std::uint32_t count, std::uint32_t rows,
                                       std::uint32_t columns) {
    const auto found = left_.find(name);
    if (found == left_.end()) return failure(ErrorKind::bad_data, "{}: tensor '{}' is missing", file_, name);
    const formats::StoredTensor& stored = *found->second;
    left_.erase(found);

    if (!stored.type) {
        return failure(ErrorKind::unsupported,
                       "{}: tensor '{}' has the weight type {}, which is not supported; these are: {}", file_,
                       stored.name, formats::printable(stored.type_name), formats::element_type_names());
    }
    const std::array<std::uint64_t, 3> wanted{count, rows, columns};
    if (!std::ranges::equal(without_leading_ones(stored.shape), without_leading_ones(wanted))) {
        return failure(ErrorKind::bad_data, "{}: tensor '{}' has the shape {}, but the model's settings imply {}",
                       file_, stored.name, formats::shape_text(stored.shape),
                       formats::shape_text(without_leading_ones(wanted)));
    }
    return Tensor{stored.name, *stored.type, count * rows, columns, stored.bytes};
}

Result<void> TensorStock::check_all_taken() const {
    for (const auto& [name, tensor] : left_) {
        if (names_->is_derived(name)) continue;
        return failure(ErrorKind::unsupported,
                       "{}: tensor '{}' has no place in the model that its settings describe, and ignoring it could "
                       "change the results",
                       file_, formats::printable(tensor->name));
    }
    return {};
}

}  // namespace lanewise::llm
