#include "llm/checkpoint/refusal.hpp"

#include "message/message.hpp"

#include <algorithm>

namespace lanewise::llm {

std::unexpected<Error> refuse(std::string_view statement, std::string_view feature) {
    return failure(ErrorKind::unsupported, "{}; {} is not supported", statement, feature);
}

Result<void> require_neutral(const formats::Json& object, std::span<const NeutralSetting> settings) {
    for (const auto& [key, neutral, feature] : settings) {
        const auto value = object.find(key);
        if (value && value->as<double>() != neutral && value->as<bool>() != (neutral != 0)) {
            return refuse(value->statement(), feature);
        }
    }
    return {};
}

Result<void> require_activation(const formats::Json& config, std::string_view key,
                                std::initializer_list<std::string_view> spellings) {
    const auto value = config.find(key);
    if (!value || std::ranges::contains(spellings, LW_TRY(value->as<std::string_view>()))) return {};
    return refuse(value->statement(), text("an activation other than {}", *spellings.begin()));
}

}  // namespace lanewise::llm
