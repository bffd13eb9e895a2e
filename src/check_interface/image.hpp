#pragma once
// What the compiler's `check` images and the `check` device agree on.
// An image runs one thread, and calls the device before each access to memory and for each meeting with other threads.

#include <cstdint>

namespace lanewise::check {

/// Raised whenever anything here changes.
inline constexpr std::uint32_t interface_version = 1;

/// Of one load or store. A copy or a fill may be longer.
inline constexpr std::uint32_t max_access_bytes = 4096;

enum class Storage : std::uint32_t { view, shared, dynamic_shared, local, constant, arguments };

/// Something that a pointer can lead into. Objects are numbered from 1; 0 means that the compiler cannot tell which.
struct Object {
    /// A view's slot in the argument block, an array's offset in the shared or local memory, or a constant's address.
    std::uint64_t place;
    std::uint64_t bytes;  ///< 0 where the launch decides.
    Storage storage;
};

enum class Operation : std::uint32_t { read, write, atomic_read, atomic_write, atomic_update };

/// Which of the bytes that a read takes from shared memory must have been written. A struct's padding never is.
enum class Needs : std::uint32_t { all, some, none };

/// How an access or a fence is made.
struct Manner {
    Operation operation : 3 = Operation::read;
    Needs needs : 2 = Needs::all;
    std::uint32_t alignment_log2 : 6 = 0;
    std::uint32_t acquires : 1 = 0;
    std::uint32_t releases : 1 = 0;
    std::uint32_t within_group : 1 = 0;  ///< It is atomic, and orders, only among the threads of one group.
    std::uint32_t unused : 18 = 0;
};

/// The shuffles come first, in the order of detail::Shuffle.
enum class Meeting : std::uint32_t {
    shuffle_index,
    shuffle_butterfly,
    shuffle_up,
    shuffle_down,
    ballot,
    subgroup_barrier,
    barrier,
    groups,  ///< One thread of each group. Gives 0 if a group has ended instead.
};

/// The device's side of one thread. A `site` is one of the KernelImage's, whose `what` lists its callers.
struct ThreadState {
    /// Returns `address`, or for an access that must not happen, `max_access_bytes` of zeros to use in its place.
    void* (*access)(ThreadState* thread, void* address, std::uint64_t bytes, std::uint32_t object, std::uint32_t site,
                    Manner manner);
    void (*fence)(ThreadState* thread, Manner manner);
    std::uint64_t (*meet)(ThreadState* thread, Meeting meeting, std::uint32_t site, std::uint32_t value,
                          std::uint32_t operand);
    /// Starts each pass of a loop that only a change to memory can end. `passes` counts from 0.
    void (*poll)(ThreadState* thread, std::uint32_t site, std::uint64_t passes);

    void* shared;
    void* locals;
    std::uint32_t global_id;
    std::uint32_t local_id;
    std::uint32_t group_id;
    std::uint32_t group_count;
};

/// What a KernelImage's `code` leads to.
struct Image {
    std::uint32_t version;  ///< interface_version.
    std::uint32_t object_count;
    const Object* objects;
    /// Runs one thread, and returns its fault site.
    std::uint32_t (*entry)(const void* arguments, ThreadState* thread);
    std::uint64_t shared_bytes;
    std::uint64_t local_bytes;
    std::uint64_t stack_bytes;  ///< The most that the entry itself can use.
};

}  // namespace lanewise::check
