#pragma once
// Reads little-endian values at any alignment, never past the end.

#include "message/message.hpp"

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace lanewise::formats {

static_assert(std::endian::native == std::endian::little, "model files are used in place, and are little-endian");

template <class T>
T load(const std::byte* at) {
    T value;
    std::memcpy(&value, at, sizeof value);
    return value;
}

class ByteReader {
public:
    /// `file` is the name that errors begin with.
    ByteReader(std::span<const std::byte> bytes, std::string_view file) : bytes_(bytes), file_(file) {}

    [[nodiscard]] std::string_view file() const { return file_; }
    [[nodiscard]] std::size_t position() const { return position_; }
    [[nodiscard]] std::size_t remaining() const { return bytes_.size() - position_; }
    /// What was read from `start` on.
    [[nodiscard]] std::span<const std::byte> since(std::size_t start) const {
        return bytes_.subspan(start, position_ - start);
    }

    /// `what` names the thing being read, for the error.
    Result<std::span<const std::byte>> take(std::uint64_t size, std::string_view what) {
        if (size > remaining()) {
            return failure(ErrorKind::bad_data,
                           "{}: truncated or corrupt: {} needs {} bytes at offset {}, but only {} are left", file_,
                           what, size, position_, remaining());
        }
        position_ += size;
        return since(position_ - size);
    }

    template <class T>
    Result<T> read(std::string_view what) {
        return load<T>(LW_TRY(take(sizeof(T), what)).data());
    }

private:
    std::span<const std::byte> bytes_;
    std::string_view file_;
    std::size_t position_ = 0;
};

}  // namespace lanewise::formats
