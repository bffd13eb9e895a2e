#pragma once
// Every call that can fail returns a Result. The library neither aborts nor throws.

#include <cstdint>
#include <expected>
#include <optional>
#include <string>
#include <utility>

namespace lanewise {

/// What went wrong, for programs to branch on. Later releases may add kinds.
enum class ErrorKind : std::uint8_t {
    invalid_argument,  ///< The call broke its own contract.
    not_found,         ///< A device, file or model is absent.
    unsupported,       ///< Well formed, but this device or release cannot do it.
    out_of_memory,
    bad_data,      ///< A file is truncated, corrupt or beyond a stated limit.
    io,            ///< The operating system or the network refused.
    kernel_fault,  ///< A kernel used a bad index, threw or failed an assertion. The device still works.
    device_lost,   ///< The device no longer works in this process.
    driver,        ///< The vendor's driver refused.
};

struct SourceLocation {
    std::string file;
    std::uint32_t line = 0;
    std::uint32_t column = 0;
};

class Error {
public:
    Error(ErrorKind kind, std::string message, std::optional<SourceLocation> location = std::nullopt)
        : kind_(kind), message_(std::move(message)), location_(std::move(location)) {}

    [[nodiscard]] ErrorKind kind() const { return kind_; }
    /// What failed and what to do about it. It begins with `FILE:LINE` where there is a location.
    [[nodiscard]] const std::string& message() const { return message_; }
    [[nodiscard]] const std::optional<SourceLocation>& location() const { return location_; }

private:
    ErrorKind kind_;
    std::string message_;
    std::optional<SourceLocation> location_;
};

template <class T>
using Result = std::expected<T, Error>;

}  // namespace lanewise

#define LW_DETAIL_TRY(leave, ...)                                                                     \
    __extension__({                                                                                   \
        auto&& lw_tried = (__VA_ARGS__);                                                              \
        if (!lw_tried) leave ::std::unexpected(::std::forward<decltype(lw_tried)>(lw_tried).error()); \
        *::std::forward<decltype(lw_tried)>(lw_tried);                                                \
    })

/// The value of a Result, or else returns its error from the enclosing function. Needs Clang or GCC.
#define LW_TRY(...) LW_DETAIL_TRY(return, __VA_ARGS__)
/// LW_TRY for a coroutine.
#define LW_CO_TRY(...) LW_DETAIL_TRY(co_return, __VA_ARGS__)
