#include "message/message.hpp"

namespace lanewise {

std::string format_arguments(std::string_view pattern, std::format_args arguments) {
    return std::vformat(pattern, arguments);
}

}  // namespace lanewise
