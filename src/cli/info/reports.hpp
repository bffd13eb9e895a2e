#pragma once
// What `lanewise info` prints for each kind of file: a table, or one JSON object.

#include <lanewise/result.hpp>

#include "message/message.hpp"

#include <cstdint>
#include <string>

namespace lanewise::cli {

struct InfoArguments {
    std::string file;
    bool json = false;
    bool allow_outside_files = false;
};

Result<std::string> image_report(const InfoArguments& arguments);
Result<std::string> model_report(const InfoArguments& arguments);
/// Its warnings also go to standard error.
Result<std::string> scene_report(const InfoArguments& arguments);

inline std::string info_row(std::string_view label, std::string_view value) {
    return text("{:<13} {}\n", label, value);
}

}  // namespace lanewise::cli
