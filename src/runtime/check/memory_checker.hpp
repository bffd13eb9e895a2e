#pragma once
// Judges each access of one launch.

#include "runtime/check/shadow.hpp"

#include <lanewise/detail/launch.hpp>

#include <span>

namespace lanewise::check {

/// One group's shared memory.
class SharedMemory {
public:
    SharedMemory(std::size_t bytes, Shadow shadow);

    /// Readies it for another group.
    void clear();
    [[nodiscard]] std::byte* data() { return block_.data() + offset_; }

    Shadow shadow;
    std::vector<std::uint8_t> written;  ///< 1 for each byte that has been.

private:
    std::vector<std::byte> block_;
    std::size_t offset_;
};

class MemoryChecker {
public:
    MemoryChecker(const Image& image, std::span<const std::byte> arguments, std::span<const detail::ViewBinding> views,
                  std::size_t dynamic_shared_bytes, Ordering& ordering, Findings& findings);

    [[nodiscard]] SharedMemory make_shared_memory();

    /// As ThreadState::access. Throws std::bad_alloc.
    void* access(Thread& thread, SharedMemory& shared, void* address, std::uint64_t bytes, std::uint32_t object,
                 std::uint32_t site, Manner manner);

    /// How many writes have changed memory that another thread can see.
    std::uint64_t changes();

private:
    /// An Object in this launch.
    struct Region {
        Storage storage;
        std::uintptr_t start;  ///< An offset, in shared and local memory.
        std::uint64_t bytes;
        const detail::ViewBinding* view = nullptr;
        bool is_writable = false;
        bool has_shadow = false;  ///< This launch may write some of its bytes, perhaps through another view.
        /// Of a large Disjoint, which needs no shadow for as long as each thread keeps to its own element.
        std::uint64_t own_bytes = 0;
    };
    struct Access {
        Thread& thread;
        std::uintptr_t address;
        std::uint64_t bytes;
        std::uint32_t site;
        Manner manner;
        Region* region = nullptr;
        std::uint64_t offset = 0;  ///< In the region.

        [[nodiscard]] bool writes() const {
            return manner.operation != Operation::read && manner.operation != Operation::atomic_read;
        }
    };

    static bool lies_in(Access& access, Region& region);
    void find_region(Access& access);
    void check_written(const Access& access, SharedMemory& shared);
    void check_races(const Access& access, Shadow& shadow, bool is_shared);
    void note_write(const Access& access);
    void* substitute();

    void report(const Access& access, Flaw flaw, std::string_view summary, std::string_view help);
    void report_race(const Access& access, const Conflict& conflict, bool is_shared);
    static std::string describe_place(const Region& region, std::int64_t offset, std::uint64_t bytes);

    Ordering& ordering_;
    Findings& findings_;
    std::size_t budget_;
    Shadow shadow_;
    std::vector<Region> regions_;
    std::size_t shared_bytes_;

    std::uint64_t changes_ = 0;
    /// An access is judged before it happens, so whether a write changed anything shows only later.
    struct {
        const void* address = nullptr;
        std::size_t bytes = 0;
        std::byte before[64];
    } last_write_;
    alignas(max_access_bytes) std::byte substitute_[max_access_bytes];
};

}  // namespace lanewise::check
