#include "llm/hub/gguf_choice.hpp"

#include "formats/letter_case.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <map>

namespace lanewise::llm::hub {
namespace {

constexpr std::string_view usual_tag = "Q4_K_M";
constexpr std::string_view suffix = ".gguf";
constexpr std::size_t most_listed = 40;

struct ShardName {
    std::string_view stem;  ///< The path without its numbers and suffix.
    unsigned count = 0;     ///< Zero for a file that is no shard.
};

std::string shard_file(std::string_view stem, unsigned number, unsigned count) {
    return text("{}-{:05}-of-{:05}{}", stem, number, count, suffix);
}

/// Needs: `file` is a GGUF name.
ShardName parse_name(std::string_view file) {
    const std::size_t tail = std::string_view("-00001-of-00002.gguf").size();
    if (file.size() > tail) {
        const std::string_view stem = file.substr(0, file.size() - tail);
        const auto number_at = [&](std::size_t offset) {
            unsigned number = 0;
            std::from_chars(&file[stem.size() + offset], &file[stem.size() + offset + 5], number);
            return number;
        };
        const unsigned number = number_at(1);
        const unsigned count = number_at(10);
        if (number >= 1 && number <= count && file == shard_file(stem, number, count)) return {stem, count};
    }
    return {file.substr(0, file.size() - suffix.size())};
}

/// The stem in lower case, without its folders.
std::string label_of(std::string_view file) {
    const std::string_view stem = parse_name(file).stem;
    return formats::lower_case(stem.substr(stem.rfind('/') + 1));
}

/// True for "q4_k_m", "iq2_xs", "bf16" and the like.
bool starts_with_type(std::string_view label) {
    static constexpr auto prefixes =
        std::to_array<std::string_view>({"q", "iq", "tq", "f", "bf", "fp", "mxfp", "nvfp"});
    const std::size_t digit = label.find_first_of("0123456789");
    return digit != std::string_view::npos && std::ranges::contains(prefixes, label.substr(0, digit));
}

/// Fields are separated by '-' and '.'. A type's name holds '_', which therefore only ever begins one.
bool starts_field(std::string_view label, std::size_t at) {
    return at == 0 || label[at - 1] == '-' || label[at - 1] == '.' ||
           (label[at - 1] == '_' && starts_with_type(label.substr(at)));
}

bool has_field(std::string_view label, std::string_view field) {
    for (std::size_t at = label.find(field); at != std::string_view::npos; at = label.find(field, at + 1)) {
        const std::size_t end = at + field.size();
        if (starts_field(label, at) && (end == label.size() || label[end] == '-' || label[end] == '.')) return true;
    }
    return false;
}

/// The last field that names a type, in upper case. Empty if there is none.
std::string tag_of(std::string_view label) {
    for (std::size_t at = label.size(); at-- > 0;) {
        if (!starts_field(label, at) || !starts_with_type(label.substr(at))) continue;
        std::string tag(label.substr(at, label.find_first_of("-.", at) - at));
        for (char& letter : tag) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
        return tag;
    }
    return {};
}

/// Each model's file, or first shard. Of a model that is there both whole and split, the whole one.
std::vector<std::string> models_in(const Listing& listing) {
    std::map<std::string_view, std::string> by_stem;
    for (const std::string& file : listing.files) {
        if (!is_gguf_name(file)) continue;
        // An image projector and an importance matrix are GGUF files too.
        const std::string label = label_of(file);
        if (formats::lower_case(file).contains("mmproj") || (label.contains("imatrix") && tag_of(label).empty()))
            continue;
        const auto [stem, count] = parse_name(file);
        if (count == 0) {
            by_stem[stem] = file;
        } else {
            by_stem.try_emplace(stem, shard_file(stem, 1, count));
        }
    }
    std::vector<std::string> models;
    models.reserve(by_stem.size());
    for (auto& [stem, file] : by_stem) models.push_back(std::move(file));
    return models;
}

std::string joined(const std::set<std::string>& names) {
    std::string list;
    std::size_t count = 0;
    for (const std::string& name : names) {
        if (count++ == most_listed) return text("{} and {} more", list, names.size() - most_listed);
        list.append(list.empty() ? "" : ", ").append(name);
    }
    return list;
}

/// What can follow the colon: each model's tag, or its file where it has none.
std::string choices_among(const std::vector<std::string>& models) {
    std::set<std::string> choices;
    for (const std::string& file : models) {
        const std::string tag = tag_of(label_of(file));
        choices.insert(tag.empty() ? file : tag);
    }
    return joined(choices);
}

}  // namespace

bool is_gguf_name(std::string_view name) { return formats::lower_case(name).ends_with(suffix); }

bool has_only_gguf(const Listing& listing) {
    return (listing.left_out > 0 || !models_in(listing).empty()) &&
           std::ranges::none_of(listing.files, [](const std::string& file) { return file.ends_with(".safetensors"); });
}

Result<std::string> choose_gguf(const Listing& listing, std::string_view tag) {
    const std::vector<std::string> models = models_in(listing);
    if (tag.empty() && models.size() == 1) return models.front();
    const std::string_view wanted = tag.empty() ? usual_tag : tag;
    std::set<std::string> matches;
    for (const std::string& file : models) {
        if (has_field(label_of(file), formats::lower_case(wanted))) matches.insert(file);
    }
    if (matches.size() == 1) return *matches.begin();
    if (matches.size() > 1) {
        return failure(ErrorKind::invalid_argument, "{} models have the tag {}; name one of these after the colon: {}",
                       matches.size(), wanted, joined(matches));
    }
    const std::string note =
        listing.left_out == 0
            ? ""
            : text(" (leaving out {} whose names are not plain letters, digits, '-', '_' and '.')", listing.left_out);
    if (models.empty()) return failure(ErrorKind::not_found, "the repository has no GGUF model{}", note);
    return failure(ErrorKind::not_found, "no GGUF model{} has the tag {}; name one of these after a colon: {}", note,
                   wanted, choices_among(models));
}

std::vector<std::string> shards_of(std::string_view file) {
    const auto [stem, count] = parse_name(file);
    if (count == 0) return {std::string(file)};
    std::vector<std::string> shards;
    for (unsigned number = 1; number <= count; ++number) shards.push_back(shard_file(stem, number, count));
    return shards;
}

}  // namespace lanewise::llm::hub
