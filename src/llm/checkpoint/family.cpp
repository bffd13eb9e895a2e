#include "llm/checkpoint/family.hpp"

#include "formats/json_text.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise::llm {

bool TensorNames::is_derived(std::string_view name) const {
    return std::ranges::any_of(derived,
                               [&](std::string_view ending) { return !ending.empty() && name.ends_with(ending); });
}

Result<const Family*> find_family(std::string_view name, std::string_view file) {
    std::string known;
    for (const Family* family : families) {
        if (family->name == name) return family;
        known += text("{}{}", known.empty() ? "" : ", ", family->name);
    }
    return failure(ErrorKind::unsupported, "{}: the architecture '{}' is not supported; these are: {}", file,
                   formats::printable(name), known);
}

}  // namespace lanewise::llm
