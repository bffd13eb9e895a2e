#pragma once
// The earlier accesses to each byte that a later one could race with.
//
// A byte has its last plain write, and two each of its plain reads, atomic reads and atomic writes. Of many that
// nothing orders, the two kept are those of the threads farthest apart: any later access that a barrier does not
// order after all of them then conflicts with one of the two.

#include "runtime/check/findings.hpp"
#include "runtime/check/ordering.hpp"

#include <array>
#include <cstddef>
#include <optional>

namespace lanewise::check {

struct Conflict {
    Record earlier;
    Operation operation;  ///< Of the earlier access. An update counts as a write.
    std::uintptr_t address;
};

class Shadow {
public:
    /// Its records take their bytes out of `budget`, and it throws std::bad_alloc when that is spent.
    Shadow(const Ordering& ordering, const Findings& findings, std::size_t& budget)
        : ordering_(ordering), findings_(findings), budget_(budget) {}

    /// Records an access, and returns the first race that it makes and that the findings lack.
    std::optional<Conflict> touch(const Thread& thread, std::uintptr_t address, std::uint64_t bytes, std::uint32_t site,
                                  Manner manner);
    void clear();

private:
    static constexpr std::uintptr_t page_bytes = 512;
    static constexpr std::size_t plane_count = 4;  ///< One for each Operation but the last.

    /// Bytes that have always been accessed together share a cell. A plane is empty until it has a record.
    struct Page {
        unsigned cell_log2 = 4;
        std::array<std::vector<Record>, plane_count> planes;
    };
    struct Access {
        const Thread& thread;
        Record record;
        Operation operation;
        std::optional<Conflict> conflict;
    };

    Page& page_at(std::uintptr_t number);
    void split(Page& page, unsigned cell_log2);
    void resize(std::vector<Record>& plane, std::size_t records);
    void compare(Access& access, Page& page, Operation plane, std::size_t cell, std::uintptr_t address) const;
    void keep(const Access& access, Record* pair) const;

    const Ordering& ordering_;
    const Findings& findings_;
    std::size_t& budget_;
    std::unordered_map<std::uintptr_t, Page> pages_;
    std::array<std::pair<std::uintptr_t, Page*>, 16> recent_{};
};

}  // namespace lanewise::check
