#include "cli/resources.hpp"

#include "cli/process.hpp"
#include "formats/atomic_file.hpp"
#include "formats/json_text.hpp"
#include "message/message.hpp"
#include "toolchain.hpp"

#include <charconv>
#include <cstdint>
#include <sstream>

namespace lanewise::cli {
namespace {

/// Then the target, a group's threads, its dynamic shared bytes, and the kernel's name.
constexpr std::string_view image_heading = "// lanewise image: ";

/// The number before `words` in ptxas's report, which leaves out some that are zero.
std::uint64_t figure(std::string_view report, std::string_view words) {
    const std::size_t end = report.find(words);
    if (end == std::string_view::npos) return 0;
    const std::string_view before = report.substr(0, end);
    const std::string_view digits = before.substr(before.find_last_not_of("0123456789") + 1);
    std::uint64_t number = 0;
    std::from_chars(std::to_address(digits.begin()), std::to_address(digits.end()), number);
    return number;
}

template <class... Cells>
std::string row(const Cells&... cells) {
    return text("{:<7} {:>7} {:>9} {:>12} {:>11} {:>6} {:>7}  {}\n", cells...);
}

Result<std::string> row_for(std::string_view image, const ScratchFolder& scratch) {
    std::istringstream heading(std::string(image.substr(0, image.find('\n')).substr(image_heading.size())));
    std::string target;
    std::uint32_t threads = 0;
    std::uint64_t dynamic_shared_bytes = 0;
    std::string name;
    std::getline(heading >> target >> threads >> dynamic_shared_bytes >> std::ws, name);

    const std::string file = scratch / "kernel.ptx";
    LW_TRY(formats::write_atomically(file, image.substr(image.find('\n'))));
    const Arguments command{toolchain::ptxas, "--verbose", "-arch=" + target, "-o", scratch / "kernel.cubin", file};
    const auto [status, report] = LW_TRY(run_process(command, Capture::output_and_errors));
    if (status != 0 || !report.contains(": Used ")) {
        return failure(ErrorKind::bad_data, "ptxas failed on kernel {} for {}:\n{}", name, target, report);
    }
    const std::string_view totals = std::string_view(report).substr(report.rfind(": Used "));
    return row(target, threads, figure(totals, " registers"), figure(report, " bytes spill stores"),
               figure(report, " bytes spill loads"), figure(report, " bytes stack frame"),
               figure(totals, " bytes smem") + dynamic_shared_bytes, formats::printable(name));
}

}  // namespace

Result<std::string> tabulate_resources(std::string_view listing, const ScratchFolder& scratch) {
    if (listing.empty()) return "";
    std::string table =
        row("target", "threads", "registers", "spill stores", "spill loads", "stack", "shared", "kernel");
    while (!listing.empty()) {
        const std::string_view image = listing.substr(0, listing.find(image_heading, 1));
        listing.remove_prefix(image.size());
        table += LW_TRY(row_for(image, scratch));
    }
    return table;
}

}  // namespace lanewise::cli
