#pragma once
// What a kind of device must supply. Every check, lifetime and fault report is made above this interface,
// so a back end sees only valid, non-empty work, and its memory outlives the work that uses it.
// An error of kind `device_lost` from any call here ends the device's use.

#include <lanewise/detail/abi.hpp>
#include <lanewise/device.hpp>
#include <lanewise/result.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

namespace lanewise::detail {

/// A back end's objects are known by their address, and never copied.
class Resource {
public:
    Resource() = default;
    Resource(const Resource&) = delete;
    Resource& operator=(const Resource&) = delete;
    virtual ~Resource() = default;
};

class Memory : public Resource {
public:
    Memory(Place place, std::uint64_t address) : place(place), address(address) {}

    const Place place;
    const std::uint64_t address;  ///< What a kernel sees; for pinned memory, what the host sees.
};

/// A kernel's image, ready to launch.
class Program : public Resource {
public:
    /// How many groups can all run at once, each with that much dynamic shared memory.
    [[nodiscard]] virtual Result<std::uint32_t> resident_groups(std::uint32_t /*shared_bytes*/) const {
        return std::unexpected(Error(ErrorKind::unsupported,
                                     "this device does not promise to run groups at once, so it has no grid barrier; "
                                     "split the kernel into two launches"));
    }

    /// The error for a fault word's `site`, where the back end knows more than the image's list of sites.
    [[nodiscard]] virtual std::optional<Error> explain(std::uint32_t /*site*/) const { return std::nullopt; }

    std::string_view label = "kernel";  ///< What a profile calls it. The text lives as long as the program.
};

/// A point in a queue. It may be destroyed before it is reached, and may outlive its queue.
class Fence : public Resource {
public:
    /// Also true where it never will be, so that `wait` can say why.
    virtual bool reached() = 0;
    virtual Result<void> wait() = 0;
    /// Both have been reached.
    virtual Result<double> seconds_since(Fence& earlier) = 0;
    /// From here to each of `later`, which are in the order of their times. All have been reached.
    virtual Result<std::vector<double>> seconds_until(std::span<Fence* const> later);
};

/// The fences around some work. One that could not be placed is null.
struct Interval {
    std::shared_ptr<Fence> start;
    std::shared_ptr<Fence> end;
};

/// Commands, prepared to be replayed. It may be destroyed while a replay runs.
class Sequence : public Resource {};

struct KernelCall {
    const Program* program;
    std::uint32_t count;  ///< Indices, or groups.
    // These are valid only during the call that is given this.
    std::span<const std::byte> arguments;
    std::span<const ViewBinding> views;  ///< For a back end that binds memory, where others take its address.
    std::uint32_t shared_bytes = 0;      ///< Of dynamic shared memory. With the image's own, it fits the device.
};

/// A copy of a call's arguments, aligned for the widest vector load.
class ArgumentCopy {
public:
    explicit ArgumentCopy(std::span<const std::byte> arguments)
        : lines_((arguments.size() + sizeof(Line) - 1) / sizeof(Line)), size_(arguments.size()) {
        std::memcpy(lines_.data(), arguments.data(), size_);
    }
    /// They stay in place when the copy is moved.
    [[nodiscard]] std::span<const std::byte> bytes() const { return std::as_bytes(std::span(lines_)).first(size_); }

private:
    struct alignas(64) Line {
        std::byte bytes[64];
    };
    std::vector<Line> lines_;
    std::size_t size_;
};

struct Location {
    const Memory* memory;
    std::size_t offset;

    [[nodiscard]] std::uint64_t address() const { return memory->address + offset; }
};

/// The ranges do not overlap, and at most one is pinned.
struct Copy {
    Location to;
    Location from;
    std::size_t bytes;
};

using Command = std::variant<KernelCall, Copy>;

/// The site in a fault word where the back end itself lacked the memory to run the kernel.
inline constexpr std::uint32_t out_of_memory_site = 0xFFFF'FFFF;

/// Runs work in order. Its destructor waits for that work.
class Queue : public Resource {
public:
    // These are called by one thread at a time.

    virtual Result<void> launch(const KernelCall& call) = 0;
    virtual Result<void> copy(const Copy& copy) = 0;
    /// `to` is the start of device memory. The rest of a word that `bytes` ends in may be zeroed too.
    virtual Result<void> zero(Location to, std::size_t bytes) = 0;
    /// `copy.from` is device memory of `source`'s device. Needs: `reaches(source)`.
    virtual Result<void> copy_from_peer(const Copy& copy, const Queue& /*source*/) { return this->copy(copy); }
    /// `bytes` are free on return.
    virtual Result<void> write(Location to, std::span<const std::byte> bytes) = 0;
    /// Returns once the earlier work and the copy have ended.
    virtual Result<void> read(std::span<std::byte> bytes, Location from) = 0;
    virtual Result<std::shared_ptr<Fence>> fence() = 0;
    virtual Result<void> wait_for(const std::shared_ptr<Fence>& fence) = 0;
    /// Nothing in the sequence starts before the earlier work has ended.
    virtual Result<void> replay(const std::shared_ptr<Sequence>& sequence) = 0;
    /// Calls `add`, which puts one operation on this queue, and fails only if that does.
    virtual Result<Interval> time(const std::function<Result<void>()>& add);

    // These may be called at any time, and add no work on the device.

    /// Whether the two devices can copy each other's memory, and wait for each other's fences.
    [[nodiscard]] virtual bool reaches(const Queue& /*other*/) const { return false; }
    /// Waits for the work queued so far.
    virtual Result<void> finish() = 0;
    /// Whether none of it is running or still to run.
    virtual bool idle() = 0;
    /// For a LaunchHeader.
    [[nodiscard]] virtual std::uint64_t fault_address() const = 0;
    /// The first fault since the last `take_fault`, as `image_tag << 32 | site`, or 0.
    [[nodiscard]] virtual std::uint64_t peek_fault() const = 0;
    virtual std::uint64_t take_fault() = 0;
};

/// One open device. Any thread may call it.
class Backend : public Resource {
public:
    [[nodiscard]] virtual const DeviceInfo& info() const = 0;
    virtual Result<std::size_t> free_memory() = 0;
    /// Aligned to `buffer_alignment`. On return every queue sees `contents` there, or zeros if that is null.
    virtual Result<std::unique_ptr<Memory>> allocate(Place place, std::size_t bytes, const void* contents) = 0;
    /// The same with any contents; or null, where zeros cost nothing more.
    virtual Result<std::unique_ptr<Memory>> allocate_unfilled(Place /*place*/, std::size_t /*bytes*/) {
        return nullptr;
    }
    /// Whether the work of all its queues runs in the order of the calls, so that none needs a fence to follow another.
    [[nodiscard]] virtual bool runs_in_call_order() const { return false; }

    /// Higher for a better image, and empty for one that this device cannot run.
    [[nodiscard]] virtual std::optional<std::uint32_t> rank(const KernelImage& image) const = 0;
    /// `group_size` is 0 for a launch over indices.
    virtual Result<std::unique_ptr<Program>> load(const KernelInfo& kernel, const KernelImage& image,
                                                  std::uint32_t group_size) = 0;

    virtual Result<std::unique_ptr<Queue>> create_queue() = 0;
    /// `queue` is the one that will replay it.
    virtual Result<std::shared_ptr<Sequence>> prepare(Queue& queue, std::span<const Command> commands) = 0;
};

}  // namespace lanewise::detail
