#include "cli/profile/timeline.hpp"
#include "formats/json_text.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <utility>

namespace lanewise::cli {
namespace {

using profile::Kind;
using profile::Record;
using Operations = std::vector<const Record*>;

struct Row {
    Kind kind = Kind::kernel;
    std::string_view name;
    std::uint64_t calls = 0;
    double nanoseconds = 0;
    double bytes = 0;
};

std::string duration(double nanoseconds) {
    if (nanoseconds >= 1e9) return text("{:.3f} s", nanoseconds / 1e9);
    if (nanoseconds >= 1e6) return text("{:.3f} ms", nanoseconds / 1e6);
    return text("{:.1f} us", nanoseconds / 1e3);
}

double percent(double part, double whole) { return whole > 0 ? 100 * part / whole : 0; }

/// Kernels before copies, and the longest first.
std::vector<Row> rows_of(const Operations& operations) {
    std::map<std::pair<Kind, std::string_view>, Row> by_name;
    for (const Record* operation : operations) {
        Row& row = by_name[{operation->kind, operation->name}];
        row = {operation->kind, operation->name, row.calls + 1,
               row.nanoseconds + static_cast<double>(operation->end - operation->start),
               row.bytes + static_cast<double>(operation->amount)};
    }
    std::vector<Row> rows;
    rows.reserve(by_name.size());
    for (const auto& [key, row] : by_name) rows.push_back(row);
    std::ranges::stable_sort(rows, {},
                             [](const Row& row) { return std::pair(row.kind == Kind::copy, -row.nanoseconds); });
    return rows;
}

struct Coverage {
    double copying = 0;  ///< Nanoseconds in which some copy ran.
    double both = 0;     ///< Those of them in which some kernel ran too.
};

Coverage coverage_of(const Operations& operations) {
    struct Edge {
        std::int64_t time;
        bool is_copy;
        int change;
    };
    std::vector<Edge> edges;
    for (const Record* operation : operations) {
        edges.push_back({operation->start, operation->kind == Kind::copy, 1});
        edges.push_back({operation->end, operation->kind == Kind::copy, -1});
    }
    std::ranges::sort(edges, {}, &Edge::time);
    Coverage coverage;
    int copies = 0;
    int kernels = 0;
    std::int64_t now = 0;
    for (const Edge& edge : edges) {
        const auto elapsed = static_cast<double>(edge.time - std::exchange(now, edge.time));
        if (copies > 0) coverage.copying += elapsed;
        if (copies > 0 && kernels > 0) coverage.both += elapsed;
        (edge.is_copy ? copies : kernels) += edge.change;
    }
    return coverage;
}

std::string table_for(std::string_view device, const Operations& operations) {
    const std::vector<Row> rows = rows_of(operations);
    double total = 0;
    for (const Row& row : rows) total += row.nanoseconds;
    std::string table = text("\n{:>9} {:>11} {:>11} {:>6} {:>8}  on {}\n", "calls", "total", "mean", "share", "GB/s",
                             formats::printable(device));
    for (const Row& row : rows) {
        const bool is_copy = row.kind == Kind::copy;
        table += text("{:>9} {:>11} {:>11} {:>5.1f}% {:>8}  {}{}\n", row.calls, duration(row.nanoseconds),
                      duration(row.nanoseconds / static_cast<double>(row.calls)), percent(row.nanoseconds, total),
                      is_copy && row.nanoseconds > 0 ? text("{:.2f}", row.bytes / row.nanoseconds) : "",
                      is_copy ? "copy " : "", formats::printable(row.name));
    }
    const Coverage coverage = coverage_of(operations);
    if (coverage.copying == 0) return table;
    return table + text("Copies overlapped kernels for {}, {:.0f}% of the time spent copying.\n",
                        duration(coverage.both), percent(coverage.both, coverage.copying));
}

}  // namespace

std::string summarise(const Timeline& timeline) {
    std::map<std::string_view, Operations> by_device;
    for (const Record& operation : timeline.operations) by_device[operation.device].push_back(&operation);
    std::string summary;
    for (const auto& [device, operations] : by_device) summary += table_for(device, operations);
    return summary;
}

}  // namespace lanewise::cli
