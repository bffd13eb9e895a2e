#pragma once

#include "formats/stored_tensor.hpp"
#include "llm/checkpoint/checkpoint.hpp"
#include "llm/checkpoint/family.hpp"

#include <map>

namespace lanewise::llm {

/// Hands out a file's tensors by name, each once and in the expected shape, so that none can be silently left over.
/// It refers to its arguments, which must outlive it.
class TensorStock {
public:
    static Result<TensorStock> create(std::span<const formats::StoredTensor> tensors, const TensorNames& names,
                                      std::string_view file);

    [[nodiscard]] bool has(std::string_view name) const { return left_.contains(name); }
    /// A vector has one row.
    Result<Tensor> take(std::string_view name, std::uint32_t rows, std::uint32_t columns);
    /// A tensor of `count` matrices, as one with all their rows.
    Result<Tensor> take_stack(std::string_view name, std::uint32_t count, std::uint32_t rows, std::uint32_t columns);
    /// Refuses any tensor that was not taken, unless it is a derived one.
    [[nodiscard]] Result<void> check_all_taken() const;

private:
    std::map<std::string_view, const formats::StoredTensor*> left_;
    const TensorNames* names_ = nullptr;
    std::string_view file_;
};

}  // namespace lanewise::llm
