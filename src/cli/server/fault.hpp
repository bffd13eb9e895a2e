#pragma once
// A request that fails, as OpenAI's clients expect to hear of it.

#include <lanewise/result.hpp>

#include <expected>
#include <string>

namespace lanewise::cli::server {

struct Fault {
    int status = 400;
    std::string message;
    std::string parameter, code;  ///< Null in the reply where empty.

    /// The library's errors are the client's fault, unless they are the device's or the model's.
    static Fault of_request(const Error& error, std::string parameter = {});

    [[nodiscard]] std::string json() const;
};

template <class T>
using Answer = std::expected<T, Fault>;

}  // namespace lanewise::cli::server
