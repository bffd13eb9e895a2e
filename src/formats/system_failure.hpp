#pragma once

#include "message/message.hpp"

#include <cerrno>
#include <string_view>
#include <system_error>

namespace lanewise::formats {

/// The error for a system call on `file` that failed with the errno value `code`.
inline std::unexpected<Error> system_failure(std::string_view file, std::string_view action, int code) {
    const ErrorKind kind = code == ENOENT   ? ErrorKind::not_found
                           : code == ENOMEM ? ErrorKind::out_of_memory
                                            : ErrorKind::io;
    return failure(kind, "{}: cannot {}: {}", file, action, std::generic_category().message(code));
}

}  // namespace lanewise::formats
