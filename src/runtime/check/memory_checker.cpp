#include "runtime/check/memory_checker.hpp"

#include "message/message.hpp"
#include "runtime/host/limits.hpp"

#include <algorithm>
#include <cstring>

namespace lanewise::check {
namespace {

constexpr std::size_t shared_alignment = 4096;
constexpr std::uint64_t largest_shadowed_disjoint = 4 << 20;

std::size_t shadow_budget() {
    static const std::size_t half = host::memory_limit() / 2;
    return half;
}

const char* verb(Operation operation) {
    constexpr const char* verbs[] = {"reads", "writes", "atomically reads", "atomically writes", "atomically updates"};
    return verbs[std::to_underlying(operation)];
}

std::string describe_range(std::string_view unit, std::int64_t first, std::int64_t last) {
    return first == last ? text("{} {}", unit, first) : text("{}s {} to {}", unit, first, last);
}

}  // namespace

SharedMemory::SharedMemory(std::size_t bytes, Shadow shadow)
    : shadow(std::move(shadow)),
      written(bytes),
      block_(bytes == 0 ? 0 : bytes + shared_alignment),
      offset_(-reinterpret_cast<std::uintptr_t>(block_.data()) % shared_alignment) {}

void SharedMemory::clear() {
    if (written.empty()) return;
    shadow.clear();
    std::ranges::fill(written, 0);
    std::memset(data(), 0, written.size());
}

MemoryChecker::MemoryChecker(const Image& image, std::span<const std::byte> arguments,
                             std::span<const detail::ViewBinding> views, std::size_t dynamic_shared_bytes,
                             Ordering& ordering, Findings& findings)
    : ordering_(ordering),
      findings_(findings),
      budget_(shadow_budget()),
      shadow_(ordering, findings, budget_),
      shared_bytes_(image.shared_bytes + dynamic_shared_bytes) {
    for (const Object& object : std::span(image.objects, image.object_count)) {
        Region& region = regions_.emplace_back(object.storage, object.place, object.bytes);
        if (object.storage == Storage::arguments) region.start = reinterpret_cast<std::uintptr_t>(arguments.data());
        if (object.storage == Storage::dynamic_shared) region.bytes = dynamic_shared_bytes;
        region.is_writable = object.storage != Storage::arguments && object.storage != Storage::constant;
        const auto view = std::ranges::find(views, object.place, &detail::ViewBinding::slot);
        if (object.storage != Storage::view || view == views.end()) continue;
        detail::ViewSlot slot{};
        std::memcpy(&slot, arguments.data() + view->slot, sizeof slot);
        region = {Storage::view, slot.address, view->region.bytes, &*view, view->access != detail::Access::read};
        if (view->access == detail::Access::disjoint && region.bytes > largest_shadowed_disjoint) {
            region.own_bytes = region.bytes / view->count;
        }
    }
    for (Region& region : regions_) {
        region.has_shadow = region.view != nullptr && std::ranges::any_of(regions_, [&](const Region& other) {
                                return other.view != nullptr && other.is_writable &&
                                       other.start < region.start + region.bytes &&
                                       region.start < other.start + other.bytes;
                            });
    }
}

SharedMemory MemoryChecker::make_shared_memory() { return {shared_bytes_, Shadow(ordering_, findings_, budget_)}; }

void* MemoryChecker::access(Thread& thread, SharedMemory& shared, void* address, std::uint64_t bytes,
                            std::uint32_t object, std::uint32_t site, Manner manner) {
    if (bytes == 0) return address;
    Access access{thread, reinterpret_cast<std::uintptr_t>(address), bytes, site, manner};
    if (object == 0) find_region(access);
    if (object == 0 ? access.region == nullptr : !lies_in(access, regions_[object - 1])) {
        report(access, Flaw::out_of_range, "an unchecked access is out of range",
               "the access was left out; on another device it would reach other memory, or crash");
        return substitute();
    }
    Region& region = *access.region;
    if (access.writes() && !region.is_writable) {
        report(access, Flaw::read_only, "read-only memory is written", "take a Slice<T>, and cast no const away");
        return substitute();
    }
    const std::uintptr_t alignment = std::uintptr_t{1} << manner.alignment_log2;
    if ((access.address & (alignment - 1)) != 0 && region.storage != Storage::arguments) {
        report(access, Flaw::misaligned, text("an access is not aligned to {} bytes, as its type needs", alignment),
               "a GPU faults here; use Slice::as, which checks the alignment, or a narrower type");
        if (manner.operation >= Operation::atomic_read) return substitute();
    }

    if (region.storage == Storage::shared || region.storage == Storage::dynamic_shared) {
        check_written(access, shared);
        check_races(access, shared.shadow, true);
    } else if (region.has_shadow) {
        if (access.offset - thread.global_id * region.own_bytes + bytes > region.own_bytes ||
            access.offset < thread.global_id * region.own_bytes) {
            region.own_bytes = 0;
            check_races(access, shadow_, false);
        }
    } else {
        return address;
    }
    if (access.writes()) note_write(access);
    return address;
}

bool MemoryChecker::lies_in(Access& access, Region& region) {
    const void* base = region.storage == Storage::local ? access.thread.locals
                       : region.storage == Storage::shared || region.storage == Storage::dynamic_shared
                           ? access.thread.shared
                           : nullptr;
    access.region = &region;
    access.offset = access.address - reinterpret_cast<std::uintptr_t>(base) - region.start;
    return access.offset <= region.bytes && access.bytes <= region.bytes - access.offset;
}

void MemoryChecker::find_region(Access& access) {
    // Views may overlap, and the access is taken to be through one that allows it.
    for (const bool must_allow : {true, false}) {
        for (Region& region : regions_) {
            if (lies_in(access, region) && (!must_allow || region.is_writable || !access.writes())) return;
        }
    }
    access.region = nullptr;
}

void MemoryChecker::check_written(const Access& access, SharedMemory& shared) {
    const auto flags = std::span(shared.written).subspan(access.region->start + access.offset, access.bytes);
    const Manner manner = access.manner;
    if (manner.operation != Operation::write && manner.operation != Operation::atomic_write) {
        const auto written = static_cast<std::size_t>(std::ranges::count(flags, 1));
        if (manner.needs == Needs::all ? written < flags.size() : manner.needs == Needs::some && written == 0) {
            report(access, Flaw::unwritten, "shared memory is read before any thread has written it",
                   "shared memory starts with arbitrary contents; write it first, and then call group.barrier()");
        }
    }
    if (access.writes()) std::ranges::fill(flags, 1);
}

void MemoryChecker::check_races(const Access& access, Shadow& shadow, bool is_shared) {
    const bool is_atomic = access.manner.operation >= Operation::atomic_read;
    if (is_atomic) ordering_.acquire(access.thread, access.address, is_shared, access.manner);
    if (const auto conflict = shadow.touch(access.thread, access.address, access.bytes, access.site, access.manner)) {
        report_race(access, *conflict, is_shared);
    }
    if (is_atomic) ordering_.release(access.thread, access.address, is_shared, access.manner);
}

void MemoryChecker::note_write(const Access& access) {
    changes();
    if (access.bytes > sizeof last_write_.before) {
        ++changes_;
        return;
    }
    last_write_.address = reinterpret_cast<const void*>(access.address);
    last_write_.bytes = access.bytes;
    std::memcpy(last_write_.before, last_write_.address, last_write_.bytes);
}

std::uint64_t MemoryChecker::changes() {
    const std::size_t bytes = std::exchange(last_write_.bytes, 0);
    if (bytes != 0 && std::memcmp(last_write_.before, last_write_.address, bytes) != 0) ++changes_;
    return changes_;
}

void* MemoryChecker::substitute() { return std::memset(substitute_, 0, sizeof substitute_); }

void MemoryChecker::report(const Access& access, Flaw flaw, std::string_view summary, std::string_view help) {
    if (!findings_.wants(flaw, access.site)) return;
    const std::string place =
        access.region == nullptr
            ? text("{} bytes that lie in no view or array of the kernel", access.bytes)
            : describe_place(*access.region, static_cast<std::int64_t>(access.offset), access.bytes);
    const std::string note =
        text("{} {} {}", findings_.thread_name(access.thread.global_id), verb(access.manner.operation), place);
    findings_.add({flaw, access.site, 0, std::string(summary), {{access.site, note}}, help});
}

void MemoryChecker::report_race(const Access& access, const Conflict& conflict, bool is_shared) {
    const Record& earlier = conflict.earlier;
    const bool earlier_is_atomic = conflict.operation >= Operation::atomic_read;
    const bool is_atomic = access.manner.operation >= Operation::atomic_read;
    constexpr std::string_view by_distance[] = {
        "put a barrier of the group or the subgroup between them, or use atomics; a shuffle or a vote orders no memory",
        "put group.barrier() between them, or use atomics",
        "give each thread its own element, use atomics, or split the work into two launches; "
        "to hand data to another group, release it there and acquire it here",
    };
    const std::string_view help = is_atomic && earlier_is_atomic ? "give both atomics the device's scope"
                                  : is_atomic || earlier_is_atomic
                                      ? "make both accesses atomic, or order them with a barrier or another launch"
                                      : by_distance[ordering_.distance(earlier.thread, access.thread.global_id) - 1];
    const auto offset = static_cast<std::int64_t>(access.offset + (conflict.address - access.address));
    const std::uint64_t bytes = access.bytes - (conflict.address - access.address);
    findings_.add({Flaw::race,
                   access.site,
                   earlier.site,
                   text("a race in {} memory", is_shared ? "shared" : "global"),
                   {{access.site, text("{} {} {}", findings_.thread_name(access.thread.global_id),
                                       verb(access.manner.operation), describe_place(*access.region, offset, bytes))},
                    {earlier.site, text("with nothing to order them, {} {} there too",
                                        findings_.thread_name(earlier.thread), verb(conflict.operation))}},
                   help});
}

std::string MemoryChecker::describe_place(const Region& region, std::int64_t offset, std::uint64_t bytes) {
    // A wild address may lie at either end of the range of numbers.
    const auto last = static_cast<std::int64_t>(static_cast<std::uint64_t>(offset) + bytes - 1);
    if (region.view != nullptr && region.view->position != 0) {
        if (region.bytes == 0) return text("argument {}, which is empty", region.view->position);
        const auto element_of = [size = static_cast<std::int64_t>(region.bytes / region.view->count)](std::int64_t at) {
            return at / size - (at % size < 0 ? 1 : 0);
        };
        return text("{} of argument {}, which has {}", describe_range("element", element_of(offset), element_of(last)),
                    region.view->position, region.view->count);
    }
    constexpr const char* names[] = {"a device global", "a shared array", "dynamic shared memory",
                                     "a local array",   "a constant",     "the kernel's captures and arguments"};
    return text("{} of {} of {} bytes", describe_range("byte", offset, last), names[std::to_underlying(region.storage)],
                region.bytes);
}

}  // namespace lanewise::check
