#include "gfx/pbr/shader_text.hpp"

#include <algorithm>

namespace lanewise::gfx {

ShaderText& ShaderText::define(std::string_view name, bool is_true) {
    if (is_true) true_names_.push_back(name);
    return *this;
}

ShaderText& ShaderText::add(std::initializer_list<std::string_view> files) {
    for (const std::string_view file : files) add_file(file);
    return *this;
}

void ShaderText::add_file(std::string_view file) {
    constexpr std::string_view opening = "#if ";
    std::vector<bool> conditions;
    while (!file.empty()) {
        const std::string_view line = file.substr(0, file.find('\n'));
        file.remove_prefix(std::min(line.size() + 1, file.size()));
        if (line.starts_with(opening)) {
            conditions.push_back(std::ranges::contains(true_names_, line.substr(opening.size())));
        } else if (line == "#else") {
            conditions.back().flip();
        } else if (line == "#endif") {
            conditions.pop_back();
        } else if (!std::ranges::contains(conditions, false)) {
            source_.append(line) += '\n';
        }
    }
}

}  // namespace lanewise::gfx
