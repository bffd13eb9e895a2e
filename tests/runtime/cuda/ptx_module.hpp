#pragma once

#include <string>
#include <string_view>

namespace lanewise::test {

/// `body` starts on line 4. The two are joined at run time, since each whole module in a program must assemble.
inline std::string ptx_module(std::string_view body, std::string_view version = "7.8",
                              std::string_view target = "sm_75") {
    return ".version " + std::string(version) + "\n.target " + std::string(target) + "\n.address_size 64\n" +
           std::string(body);
}

}  // namespace lanewise::test
