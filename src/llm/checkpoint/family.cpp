#include "llm/checkpoint/family.hpp"

#include "formats/json_text.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise::llm {
namespace {

template <class Names>
Result<const Family*> find_family(std::string_view wanted, std::string_view file, Names names_of) {
    std::string known;
    for (const Family* family : families) {
        for (const std::string_view name : names_of(*family)) {
            if (name.empty()) continue;
            if (name == wanted) return family;
            known += text("{}{}", known.empty() ? "" : ", ", name);
        }
    }
    return failure(ErrorKind::unsupported, "{}: the architecture '{}' is not supported; these are: {}", file,
                   formats::printable(wanted), known);
}

}  // namespace

std::string_view TensorNames::without_prefixes(std::string_view name) const {
    for (const std::string_view prefix : {optional_prefixes[0], optional_prefixes[1], optional_prefixes[0]}) {
        if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
    }
    return name;
}

bool TensorNames::is_derived(std::string_view name) const {
    name = without_prefixes(name);
    return std::ranges::any_of(derived, [&](std::string_view end) { return !end.empty() && name.ends_with(end); }) ||
           std::ranges::any_of(other_modalities,
                               [&](std::string_view start) { return !start.empty() && name.starts_with(start); });
}

Result<const Family*> family_of_architecture(std::string_view name, std::string_view file) {
    return find_family(name, file, [](const Family& family) { return std::array{family.name}; });
}

Result<const Family*> family_of_model_type(std::string_view type, std::string_view file) {
    return find_family(type, file, [](const Family& family) { return family.model_types; });
}

}  // namespace lanewise::llm
