#include "llm/tokenizer/gguf_steps.hpp"

#include "formats/json_text.hpp"
#include "llm/tokenizer/gguf_keys.hpp"
#include "llm/tokenizer/spelling.hpp"
#include "llm/tokenizer/split_rules.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise::llm {
namespace {

using formats::GgufValues;
using formats::printable;
using gguf_keys::key;

std::string describe(const UnicodeForm& form) {
    return text("the normalizer NF{}{}", form.compatibility ? "K" : "", form.composed ? "C" : "D");
}
std::string describe(const Prepend& step) { return text("the normalizer Prepend of '{}'", printable(step.prefix)); }
std::string describe(const Replace& step) { return text("the normalizer Replace of '{}'", printable(step.from)); }
std::string describe(const Split& step) { return text("this Split by '{}'", printable(step.pattern.source())); }
std::string describe(const EnsureSpace& /*step*/) { return "add_prefix_space"; }
std::string describe(const MarkSpaces& /*step*/) { return "Metaspace"; }
std::string describe(const SpellBytes& /*step*/) { return "a step after ByteLevel"; }

template <class Step>
std::unexpected<Error> refuse(const Definition& definition, const Step& step) {
    return failure(ErrorKind::unsupported, "{}: a {} vocabulary in GGUF cannot have {}", definition.file,
                   definition.is_byte_level() ? "byte-level" : "SentencePiece",
                   std::visit([](const auto& held) { return describe(held); }, step));
}

/// A rule of one pattern matches every character, so to keep only its matches is to isolate them.
bool isolates(const Split& split, bool is_alone) {
    return split.delimiter == Delimiter::isolated ||
           (is_alone && split.inverted && split.delimiter == Delimiter::removed);
}

Result<GgufValues> byte_level_steps(const Definition& definition) {
    SplitRule rule{.keeps_whole_words = definition.vocabulary.keeps_whole_words};
    for (const Normalizer& step : definition.normalizers) {
        const auto* form = std::get_if<UnicodeForm>(&step);
        if (form == nullptr || !form->composed || form->compatibility) return refuse(definition, step);
        rule.composes = true;
    }
    const auto splits = std::span(definition.pre_tokenizers).first(definition.pre_tokenizers.size() - 1);
    std::array<std::string, std::tuple_size_v<decltype(rule.patterns)>> patterns;
    std::string listed;
    for (std::size_t index = 0; index < splits.size(); ++index) {
        const auto* split = std::get_if<Split>(&splits[index]);
        if (split == nullptr || index == patterns.size() || !isolates(*split, splits.size() == 1))
            return refuse(definition, splits[index]);
        patterns[index] = replace_all(replace_all(split->pattern.source(), "\r", R"(\r)"), "\n", R"(\n)");
        rule.patterns[index] = patterns[index];
        listed += text("{}'{}'", index == 0 ? "" : " and then ", printable(patterns[index]));
    }
    const std::string_view name = name_of_split_rule(rule);
    if (name.empty()) {
        return failure(ErrorKind::unsupported,
                       "{}: GGUF has no name ({}) for the rule that splits by {}, {} NFC and {} ignore_merges",
                       definition.file, key("pre"), listed.empty() ? "nothing" : listed,
                       rule.composes ? "with" : "without", rule.keeps_whole_words ? "with" : "without");
    }
    return GgufValues{{key("model"), std::string("gpt2")}, {key("pre"), std::string(name)}};
}

/// Needs: every space has become a marker.
bool changes_nothing(const Split& split, const Vocabulary& vocabulary) {
    if (split.inverted) return false;
    if (split.pattern.source() == " ") return true;
    const auto spans_words = [](const Token& token) {
        return token.kind == TokenKind::normal && token.spelling.find(space_marker, 1) != std::string::npos;
    };
    return split.pattern.source() == space_marker && split.delimiter == Delimiter::merged_with_next &&
           std::ranges::none_of(vocabulary.tokens, spans_words);
}

Result<GgufValues> sentencepiece_steps(const Definition& definition) {
    GgufValues values{{key("model"), std::string("llama")}, {key("pre"), std::string("default")}};
    bool prepends = false;
    bool marks_spaces = false;
    for (const Normalizer& step : definition.normalizers) {
        const auto* prepend = std::get_if<Prepend>(&step);
        const auto* replace = std::get_if<Replace>(&step);
        if (prepend != nullptr && !prepends &&
            (prepend->prefix == space_marker || (prepend->prefix == " " && !marks_spaces))) {
            prepends = true;
        } else if (replace != nullptr && replace->from == " " && replace->to == space_marker) {
            marks_spaces = true;
        } else {
            return refuse(definition, step);
        }
    }
    for (const PreTokenizer& step : definition.pre_tokenizers) {
        const auto* split = std::get_if<Split>(&step);
        if (const auto* ensure = std::get_if<EnsureSpace>(&step)) {
            if (!prepends)
                values[gguf_keys::prepend_scheme] = std::string(ensure->first_word_only ? "first" : "always");
            prepends = true;
        } else if (split == nullptr) {
            marks_spaces = true;
        } else if (!marks_spaces || !changes_nothing(*split, definition.vocabulary)) {
            return refuse(definition, step);
        }
    }
    if (!marks_spaces || definition.vocabulary.keeps_whole_words) {
        return failure(ErrorKind::unsupported, "{}: GGUF cannot hold a vocabulary that is not byte-level and {}",
                       definition.file,
                       marks_spaces ? "has ignore_merges" : "does not mark spaces as SentencePiece does");
    }
    values[key("add_space_prefix")] = prepends;
    return values;
}

}  // namespace

Result<GgufValues> gguf_steps(const Definition& definition) {
    return definition.is_byte_level() ? byte_level_steps(definition) : sentencepiece_steps(definition);
}

}  // namespace lanewise::llm
