#include "formats/obj/mtl.hpp"

#include "formats/obj/statements.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <array>

namespace lanewise::formats::obj {
namespace {

constexpr auto number_keywords =
    std::to_array<std::string_view>({"d", "illum", "kd", "ke", "ks", "ni", "ns", "pc", "pcr", "pm", "pr", "ps", "tr"});
constexpr auto map_keywords =
    std::to_array<std::string_view>({"bump", "map_bump", "map_d", "map_kd", "map_ke", "map_pm", "map_pr", "norm"});
constexpr std::size_t bytes_per_entry = 2048;

Result<void> read_property(Statements& line, const std::string& keyword, MtlEntry& entry, SceneBuilder& builder) {
    std::string_view after = line.rest;
    const std::string_view first = take_word(after);
    if (first == "spectral" || first == "xyz") {
        builder.warn(line.complaint("only RGB colours are read"));
        return {};
    }
    if (first == "-halo") line.rest = trimmed(after);
    std::array<float, 3> values{};
    if (LW_TRY(line.read_numbers(values, 1)) < 3) values.fill(values[0]);
    if (std::isfinite(values[0] + values[1] + values[2])) {
        entry.numbers[keyword] = {values[0], values[1], values[2]};
    } else {
        builder.warn(line.complaint("a value is not finite, so it is left out"));
    }
    return {};
}

}  // namespace

Result<void> read_mtl(const MappedFile& file, const std::string& folder, SceneBuilder& builder, MtlEntries& entries) {
    Statements line(file.characters(), file.name());
    MtlEntry ignored;
    MtlEntry* entry = &ignored;
    while (line.next()) {
        const std::string keyword = lowered(line.keyword);
        if (keyword == "newmtl") {
            LW_TRY(builder.budget.spend(1, bytes_per_entry, line));
            const auto [added, is_new] = entries.emplace(line.rest, MtlEntry{.place = line.place(), .folder = folder});
            entry = is_new ? &added->second : &ignored;
        } else if (std::ranges::contains(number_keywords, keyword)) {
            LW_TRY(read_property(line, keyword, *entry, builder));
        } else if (std::ranges::contains(map_keywords, keyword) && !line.rest.empty()) {
            entry->maps[keyword] = {std::string(line.rest), line.place()};
        }
    }
    return {};
}

}  // namespace lanewise::formats::obj
