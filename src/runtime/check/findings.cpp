#include "runtime/check/findings.hpp"

#include "message/message.hpp"

#include <algorithm>
#include <ranges>

namespace lanewise::check {
namespace {

constexpr std::size_t most_kept_of_a_kind = 16;
constexpr std::size_t most_shown = 10;

}  // namespace

bool Findings::wants(Flaw flaw, std::uint32_t site, std::uint32_t other_site) const {
    std::size_t of_kind = 0;
    for (const Finding& known : findings_) {
        if (known.flaw != flaw) continue;
        if (std::minmax(known.site, known.other_site) == std::minmax(site, other_site)) return false;
        ++of_kind;
    }
    return of_kind < most_kept_of_a_kind;
}

void Findings::add(Finding finding) {
    if (wants(finding.flaw, finding.site, finding.other_site)) findings_.push_back(std::move(finding));
}

std::string Findings::thread_name(std::uint32_t global_id) const {
    if (group_size_ == 0) return text("index {}", global_id);
    return text("thread {} of group {}", global_id % group_size_, global_id / group_size_);
}

std::string Findings::place_of(std::uint32_t site) const {
    const detail::FaultSite& place = image_.sites[site - 1];
    return text("{}:{}:{}", place.file, place.line, place.column);
}

Error Findings::to_error(std::uint32_t fault_site) const {
    std::vector<Finding> shown;
    if (fault_site != 0) shown.push_back({Flaw::fault, fault_site, 0, image_.sites[fault_site - 1].what});
    for (const Finding& finding : findings_) {
        // A read that only got there before the write is a race, and no more than that.
        const auto explains = [&](const Finding& race) {
            return race.flaw == Flaw::race && (race.site == finding.site || race.other_site == finding.site);
        };
        if (finding.flaw != Flaw::unwritten || std::ranges::none_of(findings_, explains)) shown.push_back(finding);
    }
    std::ranges::stable_sort(shown, {}, &Finding::flaw);

    std::string message;
    for (const Finding& finding : shown | std::views::take(most_shown)) {
        message += text("{}: {}, in kernel {} on check\n", place_of(finding.site), finding.summary, kernel_.name);
        for (const Finding::Note& note : finding.notes) {
            message += text("  {}: {}{}\n", place_of(note.site), note.text, image_.sites[note.site - 1].what);
        }
        if (!finding.help.empty()) message += text("  help: {}\n", finding.help);
    }
    if (shown.size() > most_shown) message += text("and at least {} more\n", shown.size() - most_shown);
    message.pop_back();
    const detail::FaultSite& first = image_.sites[shown.front().site - 1];
    return {ErrorKind::kernel_fault, std::move(message), SourceLocation{first.file, first.line, first.column}};
}

}  // namespace lanewise::check
