#include "llm/jinja/local_time.hpp"

#include <array>
#include <string_view>

namespace lanewise::llm::jinja {

std::string local_time_field(std::time_t time, const std::string& directive) {
    std::tm local{};
#if defined(_WIN32)
    // Microsoft's library may end the process at a directive that it does not know. Its one flag drops zeros.
    constexpr std::string_view known = "aAbBcCdDeFgGhHIjmMnprRStTuUVwWxXyY%";
    if (directive.size() < 2 || !known.contains(directive.back())) return directive;
    const std::string pattern = std::string(directive[1] == '-' ? "%#" : "%") + directive.back();
    ::localtime_s(&local, &time);
#else
    const std::string& pattern = directive;
    ::localtime_r(&time, &local);
#endif
    std::array<char, 128> field{};
    return {field.data(), std::strftime(field.data(), field.size(), pattern.c_str(), &local)};
}

}  // namespace lanewise::llm::jinja
