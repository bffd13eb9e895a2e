#include "llm/tokenizer/json_steps.hpp"

#include "llm/tokenizer/spelling.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace lanewise::llm {
namespace {

using formats::Json;
using PreTokenizers = std::vector<PreTokenizer>;

constexpr std::size_t max_steps = 64;

struct Step {
    Json settings;
    std::string_view type;

    [[nodiscard]] Result<void> refuse() const { return unsupported(LW_TRY(settings.at("type"))); }
};

/// Appends `stage` to `steps`, or the steps under its key `list` if it is a sequence.
Result<void> flatten(const Json& stage, std::string_view list, std::vector<Step>& steps) {
    const auto type = LW_TRY(stage.get<std::string_view>("type"));
    if (type == "Sequence") {
        for (const Json& step : LW_TRY(LW_TRY(stage.at(list)).elements())) LW_TRY(flatten(step, list, steps));
        return {};
    }
    if (steps.size() == max_steps) {
        return failure(ErrorKind::bad_data, "{}: it has more {} than the limit of {}", stage.file(), list, max_steps);
    }
    steps.push_back({stage, type});
    return {};
}

Result<std::vector<Step>> steps_of(const Json& root, std::string_view key, std::string_view list) {
    std::vector<Step> steps;
    if (const auto stage = root.find(key)) LW_TRY(flatten(*stage, list, steps));
    return steps;
}

Result<void> add_normalizer(const Step& step, std::vector<Normalizer>& normalizers) {
    if (step.type == "NFC" || step.type == "NFD" || step.type == "NFKC" || step.type == "NFKD") {
        normalizers.emplace_back(UnicodeForm{step.type.ends_with('C'), step.type.contains('K')});
    } else if (step.type == "Prepend") {
        normalizers.emplace_back(Prepend{std::string(LW_TRY(step.settings.get<std::string_view>("prepend")))});
    } else if (step.type == "Replace") {
        const Json pattern = LW_TRY(step.settings.at("pattern"));
        if (const auto regex = pattern.find("Regex")) return unsupported(*regex);
        const auto from = LW_TRY(pattern.get<std::string_view>("String"));
        if (from.empty()) return unsupported(LW_TRY(pattern.at("String")));
        const auto to = LW_TRY(step.settings.get<std::string_view>("content"));
        normalizers.emplace_back(Replace{std::string(from), std::string(to)});
    } else {
        return step.refuse();
    }
    return {};
}

Result<Delimiter> read_delimiter(const Json& step) {
    const auto name = LW_TRY(step.get_or<std::string_view>("behavior", "Isolated"));
    if (name == "Isolated") return Delimiter::isolated;
    if (name == "Removed") return Delimiter::removed;
    if (name == "MergedWithPrevious") return Delimiter::merged_with_previous;
    if (name == "MergedWithNext") return Delimiter::merged_with_next;
    if (name == "Contiguous") return Delimiter::contiguous;
    return unsupported(LW_TRY(step.at("behavior")));
}

Result<Regex> read_pattern(const Json& pattern) {
    if (!pattern.find("Regex")) return Regex::compile(Regex::escape(LW_TRY(pattern.get<std::string_view>("String"))));
    Result<Regex> regex = Regex::compile(LW_TRY(pattern.get<std::string_view>("Regex")));
    if (!regex) return std::unexpected(in_file(pattern.file(), regex.error()));
    return regex;
}

Result<void> add_split(Result<Regex> pattern, Result<Delimiter> delimiter, bool inverted, PreTokenizers& steps) {
    Split split{.pattern = LW_TRY(std::move(pattern)), .inverted = inverted};
    split.delimiter = LW_TRY(std::move(delimiter));
    steps.emplace_back(std::move(split));
    return {};
}

Result<void> add_byte_level(const Json& step, PreTokenizers& steps) {
    if (LW_TRY(step.get_or("add_prefix_space", true))) steps.emplace_back(EnsureSpace{});
    if (LW_TRY(step.get_or("use_regex", true))) {
        LW_TRY(add_split(Regex::compile(gpt2_pattern), Delimiter::isolated, false, steps));
    }
    steps.emplace_back(SpellBytes{});
    return {};
}

Result<void> add_metaspace(const Json& step, PreTokenizers& steps) {
    if (LW_TRY(step.get<std::string_view>("replacement")) != space_marker) {
        return unsupported(LW_TRY(step.at("replacement")));
    }
    const auto scheme = LW_TRY(step.get_or<std::string_view>("prepend_scheme", "always"));
    if (scheme != "always" && scheme != "first" && scheme != "never") {
        return unsupported(LW_TRY(step.at("prepend_scheme")));
    }
    if (scheme != "never" && LW_TRY(step.get_or("add_prefix_space", true))) {
        steps.emplace_back(EnsureSpace{.first_word_only = scheme == "first", .marker_counts = true});
    }
    steps.emplace_back(MarkSpaces{});
    if (!LW_TRY(step.get_or("split", true))) return {};
    return add_split(Regex::compile(space_marker), Delimiter::merged_with_next, false, steps);
}

Result<void> add_pre_tokenizer(const Step& step, PreTokenizers& steps) {
    const Json& settings = step.settings;
    if (step.type == "ByteLevel") return add_byte_level(settings, steps);
    if (step.type == "Metaspace") return add_metaspace(settings, steps);
    if (step.type == "Split") {
        const Json pattern = LW_TRY(settings.at("pattern"));
        const bool inverted = LW_TRY(settings.get_or("invert", false));
        return add_split(read_pattern(pattern), read_delimiter(settings), inverted, steps);
    }
    if (step.type == "Digits") {
        const bool singly = LW_TRY(settings.get_or("individual_digits", false));
        return add_split(Regex::compile(singly ? R"(\p{N})" : R"(\p{N}+)"), Delimiter::isolated, false, steps);
    }
    if (step.type == "Punctuation") {
        return add_split(Regex::compile(R"([\p{P}$+<=>^`|~])"), read_delimiter(settings), false, steps);
    }
    return step.refuse();
}

/// Only what comes before the text counts: a prompt is to be continued, so no closing token follows it.
Result<void> read_template(const Json& step, Definition& definition) {
    for (const Json& part : LW_TRY(LW_TRY(step.at("single")).elements())) {
        const std::optional<Json> special = part.find("SpecialToken");
        if (!special) break;
        const Json name = LW_TRY(special->at("id"));
        const Json token = LW_TRY(LW_TRY(step.at("special_tokens")).at(LW_TRY(name.as<std::string_view>())));
        for (const Json& id : LW_TRY(LW_TRY(token.at("ids")).elements())) {
            if (definition.adds_start_token) {
                return failure(ErrorKind::unsupported, "{}, but a second start token is not supported",
                               name.statement());
            }
            definition.start_token = LW_TRY(id.as<std::uint32_t>());
            definition.adds_start_token = true;
        }
    }
    return {};
}

/// Decoding undoes what the earlier stages did, and these are the decoders that say the same.
constexpr auto known_decoders =
    std::to_array<std::string_view>({"ByteLevel", "Metaspace", "Replace", "ByteFallback", "Fuse", "Strip"});

}  // namespace

Result<void> read_json_steps(const Json& root, Definition& definition) {
    for (const Step& step : LW_TRY(steps_of(root, "normalizer", "normalizers"))) {
        LW_TRY(add_normalizer(step, definition.normalizers));
    }
    std::set<std::string_view> respellings;
    for (const Step& step : LW_TRY(steps_of(root, "pre_tokenizer", "pretokenizers"))) {
        // Each repetition could double the text, and decoding would undo only one.
        if ((step.type == "ByteLevel" || step.type == "Metaspace") && !respellings.insert(step.type).second) {
            return failure(ErrorKind::unsupported, "{}: a second {} is not supported", step.settings.place(),
                           step.type);
        }
        LW_TRY(add_pre_tokenizer(step, definition.pre_tokenizers));
    }
    for (const Step& step : LW_TRY(steps_of(root, "post_processor", "processors"))) {
        // Here ByteLevel changes only offsets.
        if (step.type == "ByteLevel") continue;
        LW_TRY(step.type == "TemplateProcessing" ? read_template(step.settings, definition) : step.refuse());
    }
    for (const Step& step : LW_TRY(steps_of(root, "decoder", "decoders"))) {
        if (!std::ranges::contains(known_decoders, step.type)) return step.refuse();
    }
    return {};
}

std::unexpected<Error> unsupported(const Json& value) {
    return failure(ErrorKind::unsupported, "{}, which is not supported", value.statement());
}

}  // namespace lanewise::llm
