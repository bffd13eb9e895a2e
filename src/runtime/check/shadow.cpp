#include "runtime/check/shadow.hpp"

#include <algorithm>
#include <bit>
#include <new>
#include <utility>

namespace lanewise::check {
namespace {

constexpr std::size_t records_per_cell(Operation plane) { return plane == Operation::write ? 1 : 2; }
constexpr bool is_atomic(Operation operation) { return operation >= Operation::atomic_read; }
constexpr bool is_read(Operation operation) {
    return operation == Operation::read || operation == Operation::atomic_read;
}

}  // namespace

std::optional<Conflict> Shadow::touch(const Thread& thread, std::uintptr_t address, std::uint64_t bytes,
                                      std::uint32_t site, Manner manner) {
    Access access{thread,
                  {thread.global_id, ordering_.now(), site, manner.within_group},
                  std::min(Operation{manner.operation}, Operation::atomic_write)};
    for (const std::uintptr_t end = address + bytes; address < end;) {
        Page& page = page_at(address / page_bytes);
        const std::uintptr_t page_end = std::min(end, (address / page_bytes + 1) * page_bytes);
        const auto aligned_log2 = static_cast<unsigned>(std::countr_zero(address | page_end));
        if (aligned_log2 < page.cell_log2) split(page, aligned_log2);
        std::vector<Record>& own = page.planes[std::to_underlying(access.operation)];
        if (own.empty()) resize(own, records_per_cell(access.operation) * page_bytes >> page.cell_log2);

        for (; address < page_end; address += std::uintptr_t{1} << page.cell_log2) {
            const std::size_t cell = address % page_bytes >> page.cell_log2;
            for (const Operation plane :
                 {Operation::write, Operation::atomic_write, Operation::read, Operation::atomic_read}) {
                if (page.planes[std::to_underlying(plane)].empty() || (is_read(plane) && is_read(access.operation))) {
                    continue;
                }
                compare(access, page, plane, cell, address);
            }
            if (access.operation == Operation::write) {
                own[cell] = access.record;
            } else {
                keep(access, &own[2 * cell]);
            }
        }
    }
    return access.conflict;
}

void Shadow::compare(Access& access, Page& page, Operation plane, std::size_t cell, std::uintptr_t address) const {
    const std::size_t count = records_per_cell(plane);
    for (Record& earlier : std::span(page.planes[std::to_underlying(plane)]).subspan(count * cell, count)) {
        if (earlier.site == 0) continue;
        const bool are_atomic_together =
            is_atomic(plane) && is_atomic(access.operation) &&
            (!(earlier.within_group || access.record.within_group) || access.thread.group->holds(earlier.thread));
        if (!are_atomic_together && !ordering_.follows_barrier(access.thread, earlier) && !access.conflict &&
            findings_.wants(Flaw::race, earlier.site, access.record.site) &&
            !ordering_.follows_release(access.thread, earlier, is_atomic(plane))) {
            access.conflict = {earlier, plane, address};
        }
        // Whatever races with an access that a write follows, races with that write.
        if (access.operation == Operation::write) earlier.site = 0;
    }
}

void Shadow::keep(const Access& access, Record* pair) const {
    const auto is_free = [&](const Record& record) {
        return record.site == 0 || ordering_.follows_barrier(access.thread, record);
    };
    if (is_free(pair[0])) {
        pair[0] = access.record;
    } else if (is_free(pair[1]) || ordering_.distance(pair[0].thread, access.record.thread) >=
                                       ordering_.distance(pair[0].thread, pair[1].thread)) {
        pair[1] = access.record;
    }
}

Shadow::Page& Shadow::page_at(std::uintptr_t number) {
    auto& [recent_number, page] = recent_[number % recent_.size()];
    if (page == nullptr || recent_number != number) {
        page = &pages_[number];
        recent_number = number;
    }
    return *page;
}

void Shadow::split(Page& page, unsigned cell_log2) {
    const unsigned shift = page.cell_log2 - cell_log2;
    for (std::size_t plane = 0; plane < plane_count; ++plane) {
        std::vector<Record>& records = page.planes[plane];
        const std::size_t count = records_per_cell(static_cast<Operation>(plane));
        resize(records, records.size() << shift);
        for (std::size_t at = records.size(); at-- > 0;)
            records[at] = records[(at / count >> shift) * count + at % count];
    }
    page.cell_log2 = cell_log2;
}

void Shadow::resize(std::vector<Record>& plane, std::size_t records) {
    const std::size_t more = (records - plane.size()) * sizeof(Record);
    if (more > budget_) throw std::bad_alloc();
    budget_ -= more;
    plane.resize(records);
}

void Shadow::clear() {
    if (pages_.empty()) return;
    for (const auto& [number, page] : pages_) {
        for (const std::vector<Record>& plane : page.planes) budget_ += plane.size() * sizeof(Record);
    }
    pages_.clear();
    recent_ = {};
}

}  // namespace lanewise::check
