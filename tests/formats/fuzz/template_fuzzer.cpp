// A chat template, and then its rendering.

#include "llm/jinja/template.hpp"
#include "sections.hpp"

#include <cstdlib>

/// The sections are the template and its variables in JSON.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace lanewise;
    const auto [source, json] = test::sections<2>(data, size);
    // The copy ends where the source does, and is gone before the rendering.
    const auto compiled =
        llm::jinja::Template::compile(std::string_view(std::vector(std::from_range, source)), "input");
    if (!compiled) return 0;

    const auto variables = formats::JsonValue::parse(json, "variables").value_or(formats::JsonValue::Object());
    constexpr std::string_view trusted_paths[] = {"bos_token", "messages/*/role"};
    const auto prompt = compiled->render(variables, trusted_paths);
    if (!prompt) return 0;
    std::size_t earliest = 0;
    for (const auto [begin, end] : prompt->trusted) {
        if (begin < earliest || end <= begin || end > prompt->bytes.size()) std::abort();
        earliest = end + 1;
    }
    return 0;
}
