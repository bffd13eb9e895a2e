#pragma once
// Refuses settings that would change a model's mathematics in a way that ModelConfig cannot express.

#include "formats/json.hpp"

#include <initializer_list>
#include <span>
#include <string_view>

namespace lanewise::llm {

/// A setting that is harmless only when it is absent or has its neutral value. False is 0 and true is 1.
struct NeutralSetting {
    std::string_view key;
    double neutral;
    std::string_view feature;
};

/// `statement` names the file, the setting and its value.
std::unexpected<Error> refuse(std::string_view statement, std::string_view feature);

Result<void> require_neutral(const formats::Json& object, std::span<const NeutralSetting> settings);

/// `spellings` all name the one activation that the family has.
Result<void> require_activation(const formats::Json& config, std::string_view key,
                                std::initializer_list<std::string_view> spellings);

}  // namespace lanewise::llm
