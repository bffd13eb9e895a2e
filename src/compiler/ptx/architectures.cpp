#include "compiler/ptx/architectures.hpp"

#include "compiler/targets.hpp"
#include "message/message.hpp"

#include <llvm/ADT/StringExtras.h>

namespace lanewise::compiler::ptx {

namespace {

constexpr Architecture architectures[] = {
    {"sm_75", 63},
    {"sm_80", 70},
    {"sm_86", 71},
    {"sm_87", 74},
    {"sm_88", 90, "sm_87"},
    {"sm_89", 78},
    {"sm_90", 78},
    {"sm_90a", 80},
    {"sm_100", 86},
    {"sm_100a", 86},
    {"sm_100f", 88},
    {"sm_103", 88},
    {"sm_103a", 88},
    {"sm_103f", 88},
    {"sm_110", 90, "sm_101"},
    {"sm_110a", 90, "sm_101a"},
    {"sm_110f", 90, "sm_101f"},
    {"sm_120", 87},
    {"sm_120a", 87},
    {"sm_120f", 88},
    {"sm_121", 88},
    {"sm_121a", 88},
    {"sm_121f", 88},
};

const Architecture* find_architecture(std::string_view name) {
    return llvm::find_if(architectures, [&](const Architecture& each) { return each.name == name; });
}

}  // namespace

const Architecture& architecture_of(const Target& target) { return *find_architecture(target.name); }

Result<Target> target_for_architecture(std::string_view name) {
    const Architecture* architecture = find_architecture(name);
    if (architecture == std::end(architectures)) {
        const auto names =
            llvm::map_range(architectures, [](const Architecture& each) { return llvm::StringRef(each.name); });
        return failure(ErrorKind::invalid_argument, "there is no target '{}'; NVIDIA's are {}", name,
                       llvm::join(names, ", "));
    }
    std::uint32_t level = 0;
    llvm::StringRef(name).drop_front(3).take_while(llvm::isDigit).getAsInteger(10, level);
    const std::string_view below = name == "sm_90a" ? name : level >= 90 ? "sm_90" : level >= 80 ? "sm_80" : "sm_75";
    Target target = LW_TRY(select_targets(below, llvm::Triple())).front();
    target.name = architecture->name;
    target.level = level;
    return target;
}

}  // namespace lanewise::compiler::ptx
