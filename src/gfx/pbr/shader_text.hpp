#pragma once
// Joins shader files into a module. WGSL has no conditional compilation, so lines of `#if NAME`, `#else` and `#endif`
// choose a variant's code, and with it the variant's bindings.

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::gfx {

class ShaderText {
public:
    /// Makes `name` true for the files that are added later.
    ShaderText& define(std::string_view name, bool is_true = true);
    ShaderText& add(std::initializer_list<std::string_view> files);

    [[nodiscard]] const std::string& source() const { return source_; }

private:
    void add_file(std::string_view file);

    std::vector<std::string_view> true_names_;
    std::string source_;
};

}  // namespace lanewise::gfx
