#pragma once

#include <lanewise/result.hpp>

#include <string>
#include <string_view>

namespace lanewise::dist::detail {

/// A shared library that stays loaded.
class Library {
public:
    /// The file that the environment `variable` names, or else `name`.
    static Result<Library> open(const char* variable, const char* name, std::string_view product);

    template <class Pointer>
    Result<void> bind(Pointer& pointer, const char* name) const {
        pointer = reinterpret_cast<Pointer>(LW_TRY(find(name)));
        return {};
    }

private:
    Result<void*> find(const char* name) const;

    void* handle_ = nullptr;
    std::string path_;
};

}  // namespace lanewise::dist::detail
