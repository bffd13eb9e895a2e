#include "formats/stored_tensor.hpp"

#include "formats/json_text.hpp"
#include "message/message.hpp"

#include <map>
#include <set>

namespace lanewise::formats {

std::optional<std::uint64_t> value_count(std::span<const std::uint64_t> shape) {
    constexpr std::uint64_t limit = std::uint64_t{1} << 48;
    std::uint64_t count = 1;
    for (const std::uint64_t size : shape) {
        if (size > limit || __builtin_mul_overflow(count, size, &count) || count > limit) return std::nullopt;
    }
    return count;
}

std::string shape_text(std::span<const std::uint64_t> shape) {
    std::string sizes;
    for (const std::uint64_t size : shape) sizes += text("{}{}", sizes.empty() ? "" : ", ", size);
    return '[' + sizes + ']';
}

Result<void> check_distinct(std::span<const StoredTensor> tensors, std::string_view file) {
    if (tensors.size() > max_tensors) {
        return failure(ErrorKind::bad_data, "{}: has {} tensors; the limit is {}", file, tensors.size(), max_tensors);
    }
    std::set<std::string_view> names;
    std::multimap<std::uintptr_t, const StoredTensor*> by_address;
    for (const StoredTensor& tensor : tensors) {
        if (!names.insert(tensor.name).second) {
            return failure(ErrorKind::bad_data, "{}: corrupt: two tensors are named '{}'", file,
                           printable(tensor.name));
        }
        if (!tensor.bytes.empty()) by_address.emplace(reinterpret_cast<std::uintptr_t>(tensor.bytes.data()), &tensor);
    }
    const StoredTensor* previous = nullptr;
    std::uintptr_t previous_end = 0;
    for (const auto& [address, tensor] : by_address) {
        if (previous != nullptr && address < previous_end) {
            return failure(ErrorKind::bad_data, "{}: corrupt: the data of tensors '{}' and '{}' overlap", file,
                           printable(previous->name), printable(tensor->name));
        }
        previous = tensor;
        previous_end = address + tensor->bytes.size();
    }
    return {};
}

}  // namespace lanewise::formats
