#pragma once

#include "message/message.hpp"

#include <cerrno>
#include <string_view>
#include <system_error>

namespace lanewise::formats {

/// The error for a system call on `file` that failed.
inline std::unexpected<Error> system_failure(std::string_view file, std::string_view action, std::error_code cause) {
    const ErrorKind kind = cause == std::errc::no_such_file_or_directory ? ErrorKind::not_found
                           : cause == std::errc::not_enough_memory       ? ErrorKind::out_of_memory
                                                                         : ErrorKind::io;
    return failure(kind, "{}: cannot {}: {}", file, action, cause.message());
}

/// The same for the errno value `code`.
inline std::unexpected<Error> system_failure(std::string_view file, std::string_view action, int code) {
    return system_failure(file, action, std::error_code(code, std::generic_category()));
}

}  // namespace lanewise::formats
